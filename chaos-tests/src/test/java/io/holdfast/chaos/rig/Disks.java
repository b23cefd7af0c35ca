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
 * Hosts on which each server's directory is a tmpfs of its own, which can be filled. Needs root.
 * Each is mounted in a namespace that is held by a process that ends with this JVM, so no mount is
 * ever left behind.
 */
public final class Disks implements Hosts {
  private static final String SIZE = "1g";
  private static final String BALLAST = "ballast";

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

  public Disks(Hosts hosts) {
    this.hosts = hosts;
  }

  @Override
  public void provide(Address server, Path dir) {
    try {
      Files.createDirectories(dir);
      String mount = "mount -t tmpfs -o mode=700,size=" + SIZE + " tmpfs \"$0\"; echo; exec cat";
      Process holder =
          new ProcessBuilder("unshare", "--mount", "sh", "-ec", mount, dir.toString()).start();
      disks.put(server, new Disk(holder, dir));
      if (holder.getInputStream().read() < 0) {
        throw new IOException("cannot mount a tmpfs: these tests need root");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Shrinks the disk to little more than it holds, and takes the rest. */
  public void fill(Address server) {
    Disk disk = disks.get(server);
    full.add(disk);
    disk.run(
        """
        mount -o remount,size=$(($(df -k --output=used "$0" | tail -1) + 256))k "$0"
        cat /dev/zero > "$0/%s" 2> /dev/null || test $(df --output=avail "$0" | tail -1) = 0
        """
            .formatted(BALLAST));
  }

  public void wipe(Address server) {
    disks.get(server).run("find \"$0\" -mindepth 1 -delete");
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
    for (Disk disk : full) {
      disk.run("mount -o remount,size=%s \"$0\"; rm -f \"$0/%s\"".formatted(SIZE, BALLAST));
    }
    full.clear();
    hosts.heal();
  }

  @Override
  public void close() {
    disks.values().forEach(disk -> disk.holder.destroyForcibly());
    hosts.close();
  }
}
