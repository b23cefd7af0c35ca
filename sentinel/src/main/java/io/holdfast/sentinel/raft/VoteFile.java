package io.holdfast.sentinel.raft;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Guards the file in which Ratis keeps its term and vote.
 *
 * <p>When the disk is full, Ratis puts an empty file in the place of the good one. So a copy is
 * kept, and brought up to date before any message leaves. Whatever the copy lacks, no other server
 * has been promised, and it can stand in for the original.
 */
final class VoteFile {
  private final Path original;
  private final Path copy;
  private byte[] copied = {};

  VoteFile(Path storage) {
    original = storage.resolve("current/raft-meta");
    copy = storage.resolve("raft-meta.copy");
  }

  /** Whether the term and vote are known. */
  boolean exists() {
    return Files.exists(original) && (!RaftFiles.isEmpty(original) || Files.exists(copy));
  }

  /** Before a server starts, puts the copy in the place of an original that was emptied. */
  void recover() throws IOException {
    if (exists()) {
      if (RaftFiles.isEmpty(original)) {
        RaftFiles.write(original, Files.readAllBytes(copy));
      }
      secure();
    }
  }

  /** Returns once the current term and vote would survive a full disk. */
  synchronized void secure() throws IOException {
    byte[] content = Files.readAllBytes(original);
    if (content.length == 0) {
      throw new IOException("its vote could not be written; the disk may be full");
    }
    if (!Arrays.equals(content, copied)) {
      RaftFiles.write(copy, content);
      copied = content;
    }
  }
}
