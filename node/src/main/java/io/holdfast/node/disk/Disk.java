package io.holdfast.node.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/**
 * One directory of files, with no more promised than POSIX does: a power cut may lose any write
 * that has not been flushed, and any new name or deletion until the directory has been.
 */
public interface Disk {
  /** An open file. One thread may flush it while another writes. */
  interface File extends Closeable {
    /** Writes all the remaining bytes, or throws, having perhaps written some. */
    void write(ByteBuffer bytes, long position) throws IOException;

    /** Fills the buffer, or as much of it as the file has. */
    void read(ByteBuffer into, long position) throws IOException;

    long size() throws IOException;

    void truncate(long size) throws IOException;

    void flush() throws IOException;
  }

  /** Makes an empty file, in the place of any that has this name. */
  File create(String name) throws IOException;

  File openToRead(String name) throws IOException;

  File openToWrite(String name) throws IOException;

  List<String> list() throws IOException;

  /** Atomically, and over any file that has the new name. */
  void rename(String from, String to) throws IOException;

  /** Does nothing if there is no such file. */
  void delete(String name) throws IOException;

  void flushDirectory() throws IOException;

  long freeBytes() throws IOException;

  /** Changes whenever writes that were not flushed may have been lost. Empty if unknown. */
  String bootId();

  /** For messages. */
  Path pathOf(String name);
}
