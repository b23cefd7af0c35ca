package io.holdfast.node.commands.zsets;

import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.value.zset.Ranked;
import io.holdfast.node.value.zset.Rows;

/** The ways in which a reply lists members. */
enum Layout {
  MEMBERS,
  /** Each member, then its score. */
  FLAT,
  /** The same, as an array of two. */
  PAIRS;

  /** The usual layout, in which RESP3 alone has pairs. */
  static Layout of(Call call, boolean withScores) {
    if (!withScores) {
      return MEMBERS;
    }
    return call.reply().isResp3() ? PAIRS : FLAT;
  }

  void header(Reply reply, long members) {
    reply.array(this == FLAT ? 2 * members : members);
  }

  /** Writes an array of the {@code count} members from a rank on. */
  void array(Call call, Ranked set, long first, long count, boolean backwards) {
    header(call.reply(), count);
    for (long done = 0; done < count; ) {
      Rows rows = set.readNext(first, count, done, backwards);
      batch(call, rows, backwards);
      done += rows.size();
    }
  }

  void one(Reply reply, Rows rows, int i) {
    if (this == PAIRS) {
      reply.array(2);
    }
    reply.bulk(rows.address(i), rows.length(i));
    if (this != MEMBERS) {
      reply.real(rows.score(i));
    }
  }

  private void batch(Call call, Rows rows, boolean backwards) {
    for (int i = 0; i < rows.size(); i++) {
      one(call.reply(), rows, backwards ? rows.size() - 1 - i : i);
      call.step();
    }
  }
}
