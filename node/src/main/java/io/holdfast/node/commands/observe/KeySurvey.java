package io.holdfast.node.commands.observe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.keys.DatabaseCommands;
import io.holdfast.node.exec.Call;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.stats.KeyName;
import io.holdfast.node.store.Entry;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * One step of a walk that measures keys. The asker keeps the cursor and the sums, and sets the
 * pace. Keys come in the order of their hashes, so any part of a walk is a fair sample.
 *
 * <pre>
 * HF.SURVEY db cursor depth  →  the next cursor, or 0 at the end
 *                               how many keys the database has
 *                               [[db, key, key's length, type, bytes] ...]  the step's biggest
 *                               [[prefix, keys, bytes] ...]                 all of the step's keys
 * </pre>
 *
 * <p>A key's prefix runs through its first {@code depth} colons, or as many as it has.
 */
final class KeySurvey {
  private static final int KEYS_PER_STEP = 1000;
  private static final int BUCKETS_PER_STEP = 10 * KEYS_PER_STEP;
  private static final int LISTED = 100;

  private record Big(KeyName key, String type, long bytes) {}

  private static final class Sum {
    long keys;
    long bytes;
  }

  private final long depth;
  private final Queue<Big> biggest = new PriorityQueue<>(Comparator.comparingLong(Big::bytes));
  private final Map<String, Sum> prefixes = new HashMap<>();
  private int seen;

  private KeySurvey(long depth) {
    this.depth = depth;
  }

  static void step(Call call) {
    Args args = call.args();
    int db = DatabaseCommands.index(args, 1);
    long cursor = args.integer(2);
    KeySurvey survey = new KeySurvey(args.integer(3));
    if (cursor < 0 || survey.depth < 1) {
      throw CommandException.error("the cursor must be 0 or more, and the depth 1 or more");
    }
    int buckets = 0;
    do {
      cursor = call.keyspace().databases().scan(db, cursor, survey::measure);
    } while (cursor != 0 && survey.seen < KEYS_PER_STEP && ++buckets < BUCKETS_PER_STEP);
    call.reply().array(4);
    call.reply().integer(cursor);
    call.reply().integer(call.engine().store().size(db));
    survey.write(call.reply());
  }

  private void measure(Entry entry) {
    seen++;
    long bytes = entry.bytes();
    Sum sum = prefixes.computeIfAbsent(prefixOf(entry), _ -> new Sum());
    sum.keys++;
    sum.bytes += bytes;
    if (biggest.size() == LISTED && bytes > biggest.element().bytes()) {
      biggest.remove();
    }
    if (biggest.size() < LISTED) {
      biggest.add(new Big(KeyName.of(entry), entry.type().label(), bytes));
    }
  }

  private String prefixOf(Entry entry) {
    long start = entry.keyAddress();
    long limit = start + Math.min(KeyName.LONGEST, entry.keyLength());
    long end = start;
    for (int level = 0; level < depth; level++) {
      long colon = Mem.indexOf(end, limit, ':');
      if (colon < 0) {
        break;
      }
      end = colon + 1;
    }
    return new String(Mem.toBytes(start, (int) (end - start)), ISO_8859_1);
  }

  private void write(Reply reply) {
    reply.array(biggest.size());
    for (Big big : biggest) {
      reply.array(5);
      TopCommands.write(big.key(), reply);
      reply.bulk(big.type());
      reply.integer(big.bytes());
    }
    reply.array(prefixes.size());
    prefixes.forEach(
        (prefix, sum) -> {
          reply.array(3);
          reply.bulk(prefix);
          reply.integer(sum.keys);
          reply.integer(sum.bytes);
        });
  }
}
