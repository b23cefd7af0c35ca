package io.holdfast.node.value;

/**
 * Takes the commands that make a value again. Each has the key as its first argument, and ends
 * where the next command or the part does.
 */
public interface Recipe extends Elements {
  /** Starts a command whose other words follow. It is left out if none do. */
  void command(String name);

  /** Starts a command with exactly this many words after the key, which spares copying them. */
  void command(String name, int moreWords);

  /** A word that is no data, such as an option's name. */
  void word(String text);
}
