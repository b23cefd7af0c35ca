package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Terminal;
import picocli.CommandLine.Option;

/** The question before anything destructive, and the flag that answers it. */
public final class Consent {
  @Option(
      names = {"-y", "--yes"},
      description = "Go ahead without asking.")
  boolean yes;

  /** Returns only if the user accepts the {@code consequence}, which is a sentence. */
  public void require(Terminal terminal, String consequence) {
    if (!yes) {
      terminal.confirm(consequence);
    }
  }
}
