package io.holdfast.node.memcached;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Row;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A command whose words are a {@link Request}, with its name in native memory for word 0. */
final class Operation {
  private final Row command;
  private final MemorySegment name;

  Operation(String name, Keys keys, Row.Handler handler, Flag... flags) {
    Flag[] all =
        Stream.concat(
                Arrays.stream(flags),
                Stream.of(
                    Flag.REPORTS_OOM, Flag.BINARY_OPTIONS, Flag.INTERNAL, Flag.SEES_PLACEHOLDERS))
            .toArray(Flag[]::new);
    this.command = new Row(name, Request.WORDS, keys, handler, all);
    this.name = Arena.ofAuto().allocateFrom(name);
  }

  private Operation(Row command, MemorySegment name) {
    this.command = command;
    this.name = name;
  }

  /** The same, with more said in its row. */
  Operation with(UnaryOperator<Row> more) {
    return new Operation(more.apply(command), name);
  }

  Command command() {
    return command;
  }

  long name() {
    return name.address();
  }

  int nameLength() {
    return command.name().length();
  }
}
