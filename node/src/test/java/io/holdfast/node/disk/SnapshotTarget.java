package io.holdfast.node.disk;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.fuzz.Subject;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.zip.CRC32C;

/**
 * Loading a snapshot, which must succeed or refuse the file by name. An input that begins with H is
 * the file itself. Any other is given true checksums, which a fuzzer would never find: its first
 * line is the header, and the rest are the commands.
 */
public final class SnapshotTarget {
  private SnapshotTarget() {}

  /** Starting the node is slow under instrumentation, and must not count as an input's time. */
  public static void fuzzerInitialize() throws IOException {
    Subject.get();
  }

  public static void fuzzerTestOneInput(byte[] data) throws IOException {
    FaultyDisk disk = new FaultyDisk();
    disk.put(SnapshotFile.NAME, data.length == 0 || data[0] == 'H' ? data : inFrames(data));
    load(disk);
  }

  /** Returns null if the files are refused. */
  static StoredFiles load(FaultyDisk disk) throws IOException {
    Subject subject = Subject.get();
    try {
      StoredFiles files = StoredFiles.inspect(disk);
      files.describe(disk.bootId(), 0).certain();
      new Loader(subject.workers(), disk, files, _ -> {}).load();
      return files;
    } catch (IOException e) {
      if (!e.getMessage().startsWith(disk.pathOf("").toString())) {
        throw new AssertionError("the error does not name the file", e);
      }
      return null;
    } finally {
      subject.check();
    }
  }

  private static byte[] inFrames(byte[] data) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(file);
    out.writeBytes("HOLDFAST");
    out.writeInt(SnapshotFile.VERSION);
    CRC32C checksum = new CRC32C();
    int length = new String(data, US_ASCII).indexOf('\n') + 1;
    int at = 0;
    do {
      checksum.update(data, at, length);
      out.writeInt(length);
      out.writeInt((int) checksum.getValue());
      out.write(data, at, length);
      at += length;
      length = length == 0 ? -1 : Math.min(64 + data.length % 512, data.length - at);
    } while (length >= 0);
    return file.toByteArray();
  }
}
