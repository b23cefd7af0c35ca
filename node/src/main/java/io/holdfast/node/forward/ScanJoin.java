package io.holdfast.node.forward;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Reply;
import io.holdfast.node.text.Numbers;
import io.holdfast.protocol.cluster.Shard;
import java.util.List;

/**
 * One step of a SCAN that walks the shards in turn.
 *
 * <pre>
 * cursor, from its low bits | 10 stamp of the slots' layout | 12 shard | that shard's cursor
 * </pre>
 *
 * <p>A slot that moves to a shard already walked would be missed, so a scan whose stamp is out of
 * date starts again: SCAN may repeat keys.
 */
final class ScanJoin extends Join {
  static final String COMMAND = "scan";

  private static final int STAMP_BITS = 10;
  private static final int SHARD_BITS = 12;
  private static final int STAMPS = (1 << STAMP_BITS) - 1;

  private final int shards;
  private final int stamp;
  private final int shard;

  ScanJoin(Forwarder forwarder, Request whole, Args args) {
    super(forwarder, whole);
    List<Shard> owners = forwarder.routes().owners();
    shards = owners.size();
    stamp =
        1 + Math.floorMod(forwarder.routes().layoutHash(), STAMPS); // No cursor in mid-scan is 0.
    long cursor = Numbers.parse(args.address(1), args.length(1));
    int named = (int) (cursor >>> STAMP_BITS) & ((1 << SHARD_BITS) - 1);
    boolean current = (cursor & STAMPS) == stamp && named < shards;
    shard = current ? named : 0;
    Request part = addPart(args, owners.get(shard));
    if (cursor < 0) {
      part.addWord(args, 1); // The shard knows what to say of it.
    } else {
      part.addWord(Long.toString(current ? cursor >>> (STAMP_BITS + SHARD_BITS) : 0));
    }
    for (int i = 2; i < args.count(); i++) {
      part.addWord(args, i);
    }
  }

  @Override
  void combine(Reply out) {
    Request part = parts.getFirst();
    long string = nextLine(part.bytes.address(), part);
    long inner = Numbers.parse(nextLine(string, part), (int) number(string, part));
    long keys = afterString(string, part);
    int next = inner == 0 ? shard + 1 : shard;
    boolean done = next == shards;
    out.array(2);
    out.bulkLong(done ? 0 : (inner << SHARD_BITS | next) << STAMP_BITS | stamp);
    out.buffer().append(keys, part.bytes.end() - keys);
  }
}
