package io.holdfast.node.commands.streams;

import io.holdfast.node.command.Args;
import io.holdfast.node.value.stream.Fields;

/** A run of a command's words, as an entry's fields. */
final class RequestFields implements Fields {
  private Args args = new Args();
  private int first;
  private int words;

  @SuppressWarnings("ReferenceEquality") // Spares the garbage collector's barrier.
  RequestFields at(Args request, int firstWord, int count) {
    if (request != args) {
      args = request;
    }
    first = firstWord;
    words = count;
    return this;
  }

  @Override
  public int words() {
    return words;
  }

  @Override
  public long address(int word) {
    return args.address(first + word);
  }

  @Override
  public int length(int word) {
    return args.length(first + word);
  }
}
