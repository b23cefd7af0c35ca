package io.holdfast.ops.terminal;

import java.io.IOException;
import java.util.Map;

/** One thing {@code holdfast} does. Its fields are its settings, filled in before it runs. */
public interface Verb {
  /**
   * Does the job, and returns whether all is well. An {@link IOException} or a {@link Failure}
   * reaches the user as one line.
   */
  boolean run(Terminal terminal, Map<String, String> environment)
      throws IOException, InterruptedException;
}
