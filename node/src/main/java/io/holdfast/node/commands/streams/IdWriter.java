package io.holdfast.node.commands.streams;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.text.Numbers;
import io.holdfast.node.text.RespWriter;
import io.holdfast.node.value.stream.StreamId;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Writes ids as text. Neighbouring ids mostly share their milliseconds, so it keeps those digits.
 */
final class IdWriter {
  private final MemorySegment digits = Arena.ofAuto().allocate(Numbers.LONGEST);
  private long millis = -1;
  private int length;

  void write(StreamId id, RespWriter out) {
    if ((id.millis() | id.sequence()) < 0) {
      out.bulk(id.toString());
      return;
    }
    long kept = digits.address();
    if (id.millis() != millis) {
      millis = id.millis();
      length = (int) (Numbers.write(kept, millis) - kept);
    }
    long to = out.bulkOfLength(length + 1 + Numbers.length(id.sequence()));
    Mem.copy(kept, to, length);
    Mem.putByte(to + length, '-');
    Numbers.write(to + length + 1, id.sequence());
  }
}
