package io.holdfast.node.forward;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Cursors;
import io.holdfast.node.text.Numbers;
import io.holdfast.protocol.cluster.Shard;
import java.util.List;

/**
 * One step of a SCAN that walks the shards in turn. Its position is the shard's own, times the
 * number of shards, plus that shard's index.
 *
 * <p>A slot that moves to a shard already walked would be missed, and a new master has another
 * order. So the {@link Cursors cursor's stamp} covers both, and the scan starts again after either.
 */
final class ScanJoin extends Join {
  private final int shards;
  private final int stamp;
  private final int shard;

  ScanJoin(Forwarder forwarder, Request whole, Args args) {
    super(forwarder, whole);
    List<Shard> owners = forwarder.routes().owners();
    shards = owners.size();
    stamp = currentStamp();
    long cursor = Numbers.parse(args.address(1), args.length(1));
    long position = Cursors.bears(cursor, stamp) ? Cursors.position(cursor) : 0;
    shard = (int) (position % shards);
    Request part = addPart(args, owners.get(shard));
    if (cursor < 0) {
      part.addWord(args, 1); // The shard knows what to say of it.
    } else {
      part.addWord(Long.toString(position / shards));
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
    out.array(2);
    out.bulkLong(cursorAfter(Cursors.position(inner)));
    out.buffer().append(keys, part.bytes.end() - keys);
  }

  private long cursorAfter(long inner) {
    if (stamp != currentStamp()) {
      return Cursors.of(stamp, 1); // A new master may have answered. This cursor is out of date.
    }
    return Cursors.of(stamp, inner == 0 ? (shard + 1) % shards : inner * shards + shard);
  }

  private int currentStamp() {
    return Cursors.stampOfShards(forwarder.routes().mastersHash());
  }
}
