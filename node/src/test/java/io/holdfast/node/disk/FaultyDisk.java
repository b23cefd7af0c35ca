package io.holdfast.node.disk;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A disk in memory that can stall, fill up and fail, and that shows what a crash or a power cut
 * would leave of it. A node goes on using this one, and its successor starts from the copy.
 */
public final class FaultyDisk implements Disk {
  private static final int SECTOR = 512;

  private static final class Contents {
    byte[] bytes = new byte[0];
    int size;
    byte[] flushed = new byte[0];
    int flushedSize;

    /** All before this is as it was flushed. */
    int clean;

    static Contents of(byte[] bytes) {
      Contents contents = new Contents();
      contents.bytes = bytes;
      contents.size = bytes.length;
      contents.flush();
      return contents;
    }

    void flush() {
      flushed = flushed.length < size ? Arrays.copyOf(flushed, bytes.length) : flushed;
      System.arraycopy(bytes, clean, flushed, clean, size - clean);
      flushedSize = size;
      clean = size;
    }

    /** Any of the sectors that were not flushed may be there, and any size since. */
    byte[] afterPowerCut(Random random) {
      int length = random.nextInt(Math.min(size, flushedSize), Math.max(size, flushedSize) + 1);
      byte[] left = Arrays.copyOf(Arrays.copyOf(flushed, flushedSize), length);
      for (int at = clean / SECTOR * SECTOR; at < Math.min(size, length); at += SECTOR) {
        if (random.nextInt(4) > 0) {
          System.arraycopy(bytes, at, left, at, Math.min(SECTOR, Math.min(size, length) - at));
        }
      }
      return left;
    }
  }

  private final Map<String, Contents> files = new TreeMap<>();
  private final Map<String, Contents> flushedNames = new TreeMap<>();
  private final List<Consumer<Map<String, Contents>>> unflushedNames = new ArrayList<>();
  private final int boot;
  private long capacity = 1L << 40;
  private Predicate<String> stalledReads = _ -> false;
  private Predicate<String> stalledWrites = _ -> false;
  private Predicate<String> stalledFlushes = _ -> false;
  private Predicate<String> failingFlushes = _ -> false;
  private Predicate<String> failingRenames = _ -> false;
  private Runnable afterChange = () -> {};

  public FaultyDisk() {
    this(1);
  }

  private FaultyDisk(int boot) {
    this.boot = boot;
  }

  /** What a process that starts after a {@code kill -9} now would find. */
  public synchronized FaultyDisk afterCrash() {
    FaultyDisk next = new FaultyDisk(boot);
    files.keySet().forEach(name -> next.put(name, get(name)));
    return next;
  }

  /** What the host would find after a power cut now. */
  public synchronized FaultyDisk afterPowerCut(Random random) {
    Map<String, Contents> names = new TreeMap<>(flushedNames);
    unflushedNames.stream().filter(_ -> random.nextBoolean()).forEach(step -> step.accept(names));
    FaultyDisk next = new FaultyDisk(boot + 1);
    names.forEach((name, contents) -> next.put(name, contents.afterPowerCut(random)));
    return next;
  }

  /** The same, when nothing that was not flushed survives. */
  public synchronized FaultyDisk afterWorstPowerCut() {
    FaultyDisk next = new FaultyDisk(boot + 1);
    flushedNames.forEach(
        (name, file) -> next.put(name, Arrays.copyOf(file.flushed, file.flushedSize)));
    return next;
  }

  public synchronized byte[] get(String name) {
    Contents contents = files.get(name);
    return Arrays.copyOf(contents.bytes, contents.size);
  }

  /** Puts a file there for good. */
  public synchronized void put(String name, byte[] bytes) {
    files.put(name, Contents.of(bytes.clone()));
    flushedNames.put(name, files.get(name));
  }

  public synchronized List<String> segments() {
    return files.keySet().stream().filter(name -> Segment.named(name).isPresent()).toList();
  }

  public synchronized long used() {
    return files.values().stream().mapToLong(contents -> contents.size).sum();
  }

  public synchronized void leaveRoomFor(long bytes) {
    capacity = used() + bytes;
  }

  public synchronized void stallReads(Predicate<String> names) {
    stalledReads = names;
    notifyAll();
  }

  /** Renaming these files fails. */
  public synchronized void failRenames(Predicate<String> names) {
    failingRenames = names;
  }

  public synchronized void stallWrites(Predicate<String> names) {
    stalledWrites = names;
    notifyAll();
  }

  public synchronized void stallFlushes(Predicate<String> names) {
    stalledFlushes = names;
    notifyAll();
  }

  /** As on Linux, what such a flush was to write never gets there, whatever a later one says. */
  public synchronized void failFlushes(Predicate<String> names) {
    failingFlushes = names;
  }

  /** Runs after every write, flush and change of name, with nothing else going on. */
  public synchronized void afterEachChange(Runnable action) {
    afterChange = action;
  }

  /** Ends every fault. */
  public synchronized void mend() {
    leaveRoomFor(1L << 40);
    failFlushes(_ -> false);
    failRenames(_ -> false);
    stallReads(_ -> false);
    stallWrites(_ -> false);
    stallFlushes(_ -> false);
  }

  @Override
  public synchronized File create(String name) {
    Contents contents = new Contents();
    changeNames(names -> names.put(name, contents));
    return new Open(name, contents);
  }

  @Override
  public synchronized File openToRead(String name) throws IOException {
    return new Open(name, find(name));
  }

  @Override
  public File openToWrite(String name) throws IOException {
    return openToRead(name);
  }

  @Override
  public synchronized List<String> list() {
    return List.copyOf(files.keySet());
  }

  @Override
  public synchronized void rename(String from, String to) throws IOException {
    if (failingRenames.test(from)) {
      throw new IOException("Input/output error");
    }
    Contents moved = find(from);
    changeNames(
        names -> {
          names.remove(from);
          names.put(to, moved);
        });
  }

  @Override
  public synchronized void delete(String name) {
    if (files.containsKey(name)) {
      changeNames(names -> names.remove(name));
    }
  }

  @Override
  public synchronized void flushDirectory() {
    unflushedNames.forEach(step -> step.accept(flushedNames));
    unflushedNames.clear();
    afterChange.run();
  }

  @Override
  public synchronized long freeBytes() {
    return Math.max(0, capacity - used());
  }

  @Override
  public String bootId() {
    return "boot-" + boot;
  }

  @Override
  public Path pathOf(String name) {
    return Path.of("/disk", name);
  }

  private Contents find(String name) throws NoSuchFileException {
    if (!files.containsKey(name)) {
      throw new NoSuchFileException(name);
    }
    return files.get(name);
  }

  private void changeNames(Consumer<Map<String, Contents>> step) {
    step.accept(files);
    unflushedNames.add(step);
    afterChange.run();
  }

  private final class Open implements File {
    private final String name;
    private final Contents contents;

    Open(String name, Contents contents) {
      this.name = name;
      this.contents = contents;
    }

    @Override
    public void write(ByteBuffer bytes, long position) throws IOException {
      synchronized (FaultyDisk.this) {
        waitWhile(file -> stalledWrites.test(file));
        int at = (int) position;
        int length = Math.clamp(freeBytes() + contents.size - at, 0, bytes.remaining());
        if (at + length > contents.bytes.length) {
          contents.bytes = Arrays.copyOf(contents.bytes, 2 * (at + length));
        }
        bytes.get(contents.bytes, at, length);
        contents.size = Math.max(contents.size, at + length);
        contents.clean = Math.min(contents.clean, at);
        afterChange.run();
        if (bytes.hasRemaining()) {
          throw new IOException("No space left on device");
        }
      }
    }

    @Override
    public void read(ByteBuffer into, long position) throws IOException {
      synchronized (FaultyDisk.this) {
        waitWhile(file -> stalledReads.test(file));
        if (position < contents.size) {
          into.put(
              contents.bytes,
              (int) position,
              (int) Math.min(into.remaining(), contents.size - position));
        }
      }
    }

    @Override
    public long size() {
      synchronized (FaultyDisk.this) {
        return contents.size;
      }
    }

    @Override
    public void truncate(long size) {
      synchronized (FaultyDisk.this) {
        contents.size = (int) Math.min(contents.size, size);
        contents.clean = Math.min(contents.clean, contents.size);
        afterChange.run();
      }
    }

    @Override
    public void flush() throws IOException {
      synchronized (FaultyDisk.this) {
        waitWhile(file -> stalledFlushes.test(file));
        if (failingFlushes.test(name)) {
          contents.clean = contents.size;
          throw new IOException("Input/output error");
        }
        contents.flush();
        afterChange.run();
      }
    }

    @Override
    public void close() {}

    private void waitWhile(Predicate<String> stalled) throws InterruptedIOException {
      try {
        while (stalled.test(name)) {
          FaultyDisk.this.wait();
        }
      } catch (InterruptedException e) {
        throw new InterruptedIOException();
      }
    }
  }
}
