package io.holdfast.node.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A directory of the operating system's. */
public final class SystemDisk implements Disk {
  private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

  private final Path directory;

  public SystemDisk(Path directory) {
    this.directory = directory;
  }

  @Override
  public File create(String name) throws IOException {
    return new Open(FileChannel.open(pathOf(name), CREATE, WRITE, TRUNCATE_EXISTING));
  }

  @Override
  public File openToRead(String name) throws IOException {
    return new Open(FileChannel.open(pathOf(name), READ));
  }

  @Override
  public File openToWrite(String name) throws IOException {
    return new Open(FileChannel.open(pathOf(name), WRITE));
  }

  @Override
  public List<String> list() throws IOException {
    try (var files = Files.list(directory)) {
      return files.map(file -> file.getFileName().toString()).toList();
    }
  }

  @Override
  public void rename(String from, String to) throws IOException {
    Files.move(pathOf(from), pathOf(to), ATOMIC_MOVE);
  }

  @Override
  public void delete(String name) throws IOException {
    Files.deleteIfExists(pathOf(name));
  }

  @Override
  public void flushDirectory() throws IOException {
    try (FileChannel entries = FileChannel.open(directory, READ)) {
      entries.force(true);
    }
  }

  @Override
  public long freeBytes() {
    return directory.toFile().getUsableSpace();
  }

  @Override
  public String bootId() {
    try {
      return Files.readString(BOOT_ID).strip();
    } catch (IOException e) {
      return "";
    }
  }

  @Override
  public Path pathOf(String name) {
    return directory.resolve(name);
  }

  private record Open(FileChannel channel) implements File {
    @Override
    public void write(ByteBuffer bytes, long position) throws IOException {
      for (long at = position; bytes.hasRemaining(); ) {
        at += channel.write(bytes, at);
      }
    }

    @Override
    public void read(ByteBuffer into, long position) throws IOException {
      for (long at = position; into.hasRemaining(); ) {
        int length = channel.read(into, at);
        if (length < 0) {
          return;
        }
        at += length;
      }
    }

    @Override
    public long size() throws IOException {
      return channel.size();
    }

    @Override
    public void truncate(long size) throws IOException {
      channel.truncate(size);
    }

    @Override
    public void flush() throws IOException {
      channel.force(false);
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }
}
