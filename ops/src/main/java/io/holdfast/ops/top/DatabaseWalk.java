package io.holdfast.ops.top;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.top.Report.BigKey;
import io.holdfast.ops.top.Report.Prefix;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One pass over one database of a master, by {@code HF.SURVEY}, and what it has found so far. */
final class DatabaseWalk {
  /** With more prefixes than this, the half that take the least memory are forgotten. */
  private static final int MOST_PREFIXES = 20_000;

  private final String shard;
  private final int db;
  private final int depth;
  private final Map<String, Prefix> prefixes = new HashMap<>();
  private List<BigKey> biggest = List.of();
  private long cursor;
  private long seen;
  private long keys;
  private boolean finished;

  DatabaseWalk(String shard, int db, int depth, long keys) {
    this.shard = shard;
    this.db = db;
    this.depth = depth;
    this.keys = keys;
  }

  boolean isFinished() {
    return finished;
  }

  void step(ServerConnection master) {
    List<Resp> reply = master.call("HF.SURVEY", db, cursor, depth).asList();
    cursor = reply.get(0).asLong();
    finished = cursor == 0;
    keys = reply.get(1).asLong();
    List<BigKey> candidates = new ArrayList<>(biggest);
    for (Resp each : reply.get(2).asList()) {
      List<Resp> row = each.asList();
      candidates.add(
          new BigKey(shard, db, Names.key(row), row.get(3).asText(), row.get(4).asLong()));
    }
    biggest = Report.top(candidates, BigKey::bytes, TopVerb.MOST_ROWS);
    for (Resp each : reply.get(3).asList()) {
      List<Resp> row = each.asList();
      var found =
          new Prefix(Names.spell(row.get(0).asBytes()), row.get(1).asLong(), row.get(2).asLong());
      prefixes.merge(found.prefix(), found, Prefix::plus);
      seen += found.keys();
    }
    if (prefixes.size() > MOST_PREFIXES) {
      List<Prefix> kept = Report.top(prefixes.values(), Prefix::bytes, MOST_PREFIXES / 2);
      prefixes.clear();
      kept.forEach(prefix -> prefixes.put(prefix.prefix(), prefix));
    }
  }

  /** Until the pass has finished, prefixes are scaled up to the whole database. */
  Report report() {
    long whole = finished ? seen : Math.max(keys, seen);
    double scale = (double) whole / Math.max(1, seen);
    List<Prefix> scaled =
        prefixes.values().stream()
            .map(
                each ->
                    new Prefix(
                        each.prefix(),
                        Math.round(each.keys() * scale),
                        Math.round(each.bytes() * scale)))
            .toList();
    return new Report(List.of(), List.of(), biggest, scaled, List.of(), seen, whole, List.of());
  }
}
