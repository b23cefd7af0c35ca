package io.holdfast.node.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The names of a node's data files, and the steps that replace or remove them. The snapshot says
 * which generation counts, so each change takes effect by one rename, and a crash before or after
 * it leaves only files that the next start can tell to be of no use.
 */
final class Directory {
  /** An operator makes this file to start from what is left of damaged or outdated files. */
  static final String ACCEPT_LOSS = "accept-loss";

  private static final Logger LOG = LoggerFactory.getLogger(Directory.class);
  private static final String PROBE = "probe.tmp";
  private static final Pattern OF_LOG = Pattern.compile("log-([0-9a-f]{16})-(?:[0-9-]+|failed)");
  private static final Pattern ASIDE = Pattern.compile("aside-([0-9]{1,18})-.+");

  private final Disk disk;

  Directory(Disk disk) {
    this.disk = disk;
  }

  /** The empty file that says that a flush of this generation has failed. */
  static String failureMarker(long generation) {
    return String.format(Locale.ROOT, "log-%016x-failed", generation);
  }

  void markFailed(long generation) {
    try {
      disk.create(failureMarker(generation)).close();
      disk.flushDirectory();
    } catch (IOException e) {
      LOG.warn("Cannot record that the disk has failed: {}", e.toString());
    }
  }

  /** Returns if the disk can write and flush a new file. */
  void probe() throws IOException {
    try (Disk.File file = disk.create(PROBE)) {
      file.write(ByteBuffer.allocate(4096), 0);
      file.flush();
    } finally {
      disk.delete(PROBE);
    }
  }

  /** Makes the draft, which is flushed, the snapshot. Then deletes the log that it replaces. */
  void install(SnapshotFile.Header header, boolean keepOld) throws IOException {
    if (keepOld) {
      disk.rename(SnapshotFile.DRAFT, SnapshotFile.SUCCESSOR);
      disk.flushDirectory();
      installSuccessor(header);
    } else {
      disk.delete(SnapshotFile.SUCCESSOR);
      makeSnapshot(SnapshotFile.DRAFT, header);
    }
  }

  /** Completes an {@link #install} that a crash left with no snapshot, and undoes any other. */
  void finishInstall() throws IOException {
    List<String> names = disk.list();
    if (names.contains(SnapshotFile.SUCCESSOR) && !names.contains(SnapshotFile.NAME)) {
      SnapshotFile.Header header;
      try (SnapshotFile.Reader file = new SnapshotFile.Reader(disk, SnapshotFile.SUCCESSOR)) {
        header = file.readHeader();
      }
      installSuccessor(header);
    }
    disk.delete(SnapshotFile.SUCCESSOR);
    disk.delete(SnapshotFile.DRAFT);
  }

  private void installSuccessor(SnapshotFile.Header header) throws IOException {
    setAside(name -> isData(name) && !isOf(header.generation(), name));
    makeSnapshot(SnapshotFile.SUCCESSOR, header);
  }

  private void makeSnapshot(String name, SnapshotFile.Header header) throws IOException {
    disk.rename(name, SnapshotFile.NAME);
    disk.flushDirectory();
    dropAllBefore(header);
  }

  /** Deletes the segments that this snapshot does not need. */
  void dropAllBefore(SnapshotFile.Header header) throws IOException {
    delete(name -> isOfLog(name) && !isOf(header.generation(), name));
    List<Segment> segments = Segment.list(disk, header.generation());
    int needed = Segment.from(header.label().offset(), segments).size();
    for (Segment old : segments.subList(0, needed == 0 ? 0 : segments.size() - needed)) {
      disk.delete(old.name());
    }
  }

  void deleteGeneration(long generation) throws IOException {
    delete(name -> isOf(generation, name));
  }

  /** Removes the snapshot and the log for good. */
  void clear(boolean keepOld) throws IOException {
    disk.delete(SnapshotFile.SUCCESSOR);
    if (keepOld) {
      setAside(Directory::isData);
    }
    disk.delete(SnapshotFile.NAME);
    disk.flushDirectory();
    delete(name -> isOfLog(name) || name.equals(DiskSpace.RESERVE));
  }

  /** Renames these files out of the way. Of those set aside earlier, the latest lot stays. */
  void setAside(Predicate<String> chosen) throws IOException {
    List<String> names = disk.list();
    List<String> moving = names.stream().filter(chosen).sorted(Comparator.reverseOrder()).toList();
    if (moving.isEmpty()) {
      return;
    }
    long latest = names.stream().mapToLong(Directory::asideAt).max().orElse(-1);
    delete(name -> asideAt(name) >= 0 && asideAt(name) < latest);
    String prefix = "aside-" + Math.max(latest + 1, System.currentTimeMillis() / 1000) + "-";
    for (String name : moving) { // The snapshot goes first, and the rest then counts for nothing.
      disk.rename(name, prefix + name);
      if (name.equals(SnapshotFile.NAME)) {
        disk.flushDirectory();
      }
    }
    disk.flushDirectory();
    LOG.warn(
        "Moved the old files to {}*. Delete them if you do not need them", disk.pathOf(prefix));
  }

  /** The size of the snapshot and the log. */
  long bytes() throws IOException {
    long total = 0;
    for (String name : disk.list()) {
      if (isData(name)) {
        total += sizeOf(name);
      }
    }
    return total;
  }

  private long sizeOf(String name) {
    try (Disk.File file = disk.openToRead(name)) {
      return file.size();
    } catch (IOException e) {
      return 0; // It has just been deleted.
    }
  }

  static boolean isData(String name) {
    return name.equals(SnapshotFile.NAME) || isOfLog(name);
  }

  static boolean isOfLog(String name) {
    return OF_LOG.matcher(name).matches();
  }

  static boolean isOf(long generation, String name) {
    Matcher parts = OF_LOG.matcher(name);
    return parts.matches() && Long.parseUnsignedLong(parts.group(1), 16) == generation;
  }

  private static long asideAt(String name) {
    Matcher parts = ASIDE.matcher(name);
    return parts.matches() ? Long.parseLong(parts.group(1)) : -1;
  }

  private void delete(Predicate<String> chosen) throws IOException {
    for (String name : disk.list()) {
      if (chosen.test(name)) {
        disk.delete(name);
      }
    }
  }
}
