package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Terminal.Style;

/** The answer of {@link Health}, in the words and the colour that it has wherever it is shown. */
public enum Verdict {
  SAFE("Your data is safe", Style.GREEN),
  /** Safe, while something is down or catching up. */
  DEGRADED("Your data is safe", Style.YELLOW),
  UNSAFE("Your data is NOT safe", Style.RED),
  /** The sentinel that was asked is behind the cluster. */
  UNKNOWN("This sentinel cannot tell whether your data is safe", Style.YELLOW);

  private final String sentence;
  private final Style style;

  Verdict(String sentence, Style style) {
    this.sentence = sentence;
    this.style = style;
  }

  public String sentence() {
    return sentence;
  }

  public Style style() {
    return style;
  }
}
