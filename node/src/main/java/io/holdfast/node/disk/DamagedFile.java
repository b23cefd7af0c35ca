package io.holdfast.node.disk;

import java.io.IOException;
import java.nio.file.Path;

/** A file does not hold what was written to it. The message names the file and the fault. */
final class DamagedFile extends IOException {
  private static final long serialVersionUID = 1;

  DamagedFile(Path file, String why) {
    super(file + " is damaged: " + why);
  }
}
