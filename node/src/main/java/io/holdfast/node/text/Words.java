package io.holdfast.node.text;

/** Some strings in native memory, such as a command's arguments. */
public interface Words {
  int count();

  long address(int i);

  int length(int i);
}
