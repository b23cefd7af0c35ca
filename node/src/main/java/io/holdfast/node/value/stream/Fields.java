package io.holdfast.node.value.stream;

/** The fields of an entry that is to be added, as words: a name, its value, the next name. */
public interface Fields {
  /** Twice the number of fields, of which there is at least one. */
  int words();

  long address(int word);

  int length(int word);
}
