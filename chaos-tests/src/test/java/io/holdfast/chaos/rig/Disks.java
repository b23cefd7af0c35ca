package io.holdfast.chaos.rig;

import io.holdfast.protocol.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Hosts on which each server has a disk and a boot id of its own. The disk can fill, stall and lose
 * its power. Needs root.
 *
 * <p>A disk is ext4 on a loop device, so the kernel decides what a power cut takes, whatever the
 * server believes that it has flushed. Its image and the boot id are files of a tmpfs, which is
 * mounted on the same directory, underneath. So a command that is meant for the disk can never
 * reach the machine's own file system. The mounts are in a namespace that is held by a process that
 * ends with this JVM, so none is ever left behind.
 */
public final class Disks implements Hosts {
  private static final String BALLAST = "ballast";
  private static final String NEW_BOOT_ID = "cat /proc/sys/kernel/random/uuid > \"$0/boot_id\"\n";

  /** Without the timer and the guesses by which ext4 saves programs that forget to flush. */
  private static final String MOUNT =
      "mount -o loop,commit=600,noauto_da_alloc \"$0/image\" \"$0\"\n";

  /** Shuts the file system down, with neither its data nor its journal written. */
  private static final String DISCARD = "xfs_io -x -c shutdown \"$0\"; umount \"$0\"\n";

  private static final String HOLD =
      """
      mount -t tmpfs tmpfs "$0"
      %s
      mount --bind "$0/boot_id" /proc/sys/kernel/random/boot_id
      truncate -s 1200M "$0/image"
      mkfs.ext4 -q -m 0 -N 1024 -J size=8 "$0/image"
      %s
      chmod 700 "$0"; sync -f "$0"
      echo; cat; fsfreeze --unfreeze "$0"
      """
          .formatted(NEW_BOOT_ID, MOUNT);

  private record Disk(Process holder, Path dir) {
    List<String> enter() {
      return List.of("nsenter", "--target", Long.toString(holder.pid()), "--mount", "--wd");
    }

    /** The script finds the directory in {@code $0}. */
    void run(String script) {
      Shell.run("%s sh -ec '%s' '%s'".formatted(String.join(" ", enter()), script, dir));
    }
  }

  private final Hosts hosts;
  private final Map<Address, Disk> disks = new HashMap<>();
  private final Set<Disk> full = new HashSet<>();
  private final Set<Disk> stalled = new HashSet<>();

  public Disks(Hosts hosts) {
    this.hosts = hosts;
  }

  @Override
  public void provide(Address server, Path dir) {
    try {
      Files.createDirectories(dir);
      Process holder =
          new ProcessBuilder("unshare", "--mount", "sh", "-ec", HOLD, dir.toString()).start();
      disks.put(server, new Disk(holder, dir));
      if (holder.getInputStream().read() < 0) {
        throw new IOException(
            "cannot mount a disk, for which these tests need root and loop devices: "
                + holder.errorReader().readLine());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Takes all the room that is left. */
  public void fill(Address server) {
    Disk disk = disks.get(server);
    full.add(disk);
    disk.run(
        """
        fallocate -l 2G "$0/%1$s" 2>&1 | grep -q "No space"
        cat /dev/zero 2>&1 >> "$0/%1$s" | grep -q "No space"
        """
            .formatted(BALLAST));
  }

  /** Every write hangs, and its process cannot even be killed until the disk is healed. */
  public void stall(Address server) {
    Disk disk = disks.get(server);
    disk.run("fsfreeze --freeze \"$0\"");
    stalled.add(disk);
  }

  /** Discards what a server that has been killed had not flushed, and gives it a new boot id. */
  public void reboot(Address server) {
    disks.get(server).run(DISCARD + NEW_BOOT_ID + MOUNT);
  }

  /** To test the checks: the same, but nothing tells the server that its host has rebooted. */
  public void rebootInSecret(Address server) {
    disks.get(server).run(DISCARD + MOUNT);
  }

  public void flush(Address server) {
    disks.get(server).run("sync -f \"$0\"");
  }

  public void wipe(Address server) {
    disks.get(server).run("find \"$0\" -mindepth 1 -delete");
  }

  public boolean holds(Address server, String file) {
    Disk disk = disks.get(server);
    return Files.exists(Path.of("/proc/" + disk.holder.pid() + "/root" + disk.dir, file));
  }

  @Override
  public Address newAddress(int index) {
    return hosts.newAddress(index);
  }

  @Override
  public List<String> enter(Address server) {
    return Stream.concat(disks.get(server).enter().stream(), hosts.enter(server).stream()).toList();
  }

  @Override
  public Socket outsideSocket() throws IOException {
    return hosts.outsideSocket();
  }

  @Override
  public void heal() {
    stalled.forEach(disk -> disk.run("fsfreeze --unfreeze \"$0\""));
    stalled.clear();
    full.forEach(disk -> disk.run("rm -f \"$0/%s\"".formatted(BALLAST)));
    full.clear();
    hosts.heal();
  }

  @Override
  public void close() {
    disks.values().forEach(disk -> disk.holder.destroyForcibly());
    hosts.close();
  }
}
