package io.holdfast.node.differential;

import io.holdfast.protocol.resp.Resp;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What two servers' replies must have in common. Their RESP types always count. */
enum Comparison {
  EXACT,
  /** The same elements, in any order. */
  UNORDERED,
  /** The same pairs of elements, in any order. */
  PAIRS,
  /** A whole scan in one step: the cursor, then elements in any order. */
  SCAN,
  SCAN_PAIRS,
  /** For a random or a private answer: the same types and lengths of array. */
  SHAPE,
  /** For an answer that describes the server: only its type. */
  TYPE,
  /** Times that count from the servers' clocks, and so may be a few seconds apart. */
  SECONDS,
  MILLISECONDS,
  /** A description of a stream: exact but for its times, and the figures of Redis's radix tree. */
  STREAM;

  private static final long SLACK_SECONDS = 10;

  boolean agree(Resp one, Resp other) {
    if (this == STREAM) {
      return StreamDescriptions.agree(one, other);
    }
    if (one instanceof Resp.Int(long a) && other instanceof Resp.Int(long b) && a > 0 && b > 0) {
      if (this == SECONDS || this == MILLISECONDS) {
        return Math.abs(a - b) <= SLACK_SECONDS * (this == SECONDS ? 1 : 1000);
      }
    }
    if ((this == SECONDS || this == MILLISECONDS)
        && one instanceof Resp.Array a
        && other instanceof Resp.Array b) {
      return a.items().size() == b.items().size()
          && IntStream.range(0, a.items().size())
              .allMatch(i -> agree(a.items().get(i), b.items().get(i)));
    }
    return essence(one).equals(essence(other));
  }

  private Object essence(Resp reply) {
    if (!(reply instanceof Resp.Aggregate aggregate)) {
      return this == SHAPE && !reply.isNil() ? reply.getClass() : reply;
    }
    List<Resp> items = aggregate.items();
    return switch (this) {
      case EXACT, STREAM, SECONDS, MILLISECONDS -> reply;
      case UNORDERED -> stats(items, 1);
      case PAIRS -> stats(items, items.isEmpty() || items.get(0) instanceof Resp.Array ? 1 : 2);
      case SCAN -> List.of(items.get(0), UNORDERED.essence(items.get(1)));
      case SCAN_PAIRS -> List.of(items.get(0), PAIRS.essence(items.get(1)));
      case TYPE -> reply.getClass();
      case SHAPE -> items.stream().map(this::essence).toList();
    };
  }

  private static Map<List<Resp>, Integer> stats(List<Resp> items, int width) {
    Map<List<Resp>, Integer> counts = new HashMap<>();
    for (int i = 0; i < items.size(); i += width) {
      counts.merge(items.subList(i, Math.min(items.size(), i + width)), 1, Integer::sum);
    }
    return counts;
  }
}
