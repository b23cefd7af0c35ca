package io.holdfast.node.commands.zsets;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Ranges;
import io.holdfast.node.commands.Repeats;
import io.holdfast.node.commands.ScanOptions;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.zset.Rows;
import io.holdfast.node.value.zset.SortedSetValue;
import java.util.concurrent.ThreadLocalRandom;

/** Adding, removing and asking about members by name, and listing them in no set order. */
public final class MemberCommands {
  public static final Family FAMILY =
      new Family(
          SortedSets.GROUP,
          new Row("zadd", -4, Keys.TARGET, Addition::zadd, WRITE, DENYOOM, FAST),
          new Row("zincrby", 4, Keys.FIRST, Addition::zincrby, WRITE, DENYOOM, FAST),
          new Row("zrem", -3, Keys.TARGET, MemberCommands::zrem, WRITE, FAST),
          new Row("zcard", 2, Keys.METADATA, MemberCommands::zcard, READONLY, FAST),
          new Row("zscore", 3, Keys.FIRST, MemberCommands::zscore, READONLY, FAST),
          new Row("zmscore", -3, Keys.FIRST, MemberCommands::zmscore, READONLY, FAST),
          new Row("zrank", -3, Keys.FIRST, c -> rank(c, false), READONLY, FAST),
          new Row("zrevrank", -3, Keys.FIRST, c -> rank(c, true), READONLY, FAST),
          new Row("zrandmember", -2, Keys.FIRST, MemberCommands::zrandmember, READONLY),
          new Row("zscan", -3, Keys.FIRST, MemberCommands::zscan, READONLY));

  private MemberCommands() {}

  static void scoreOrNil(Reply reply, double score) {
    if (Double.isNaN(score)) {
      reply.nil();
    } else {
      reply.real(score);
    }
  }

  private static void zrem(Call call) {
    Entry entry = call.key(1);
    SortedSetValue set = SortedSets.set(call, entry);
    int removed = 0;
    for (int i = 2; i < call.args().count(); i++) {
      if (!Double.isNaN(SortedSets.find(set, call.args(), i))) {
        set.removeFound();
        removed++;
      }
      call.step();
    }
    if (removed > 0) {
      call.notifyRemoval(Notice.ZSET, "zrem", entry);
    }
    call.reply().integer(removed);
  }

  private static void zcard(Call call) {
    call.reply().integer(set(call).size());
  }

  private static void zscore(Call call) {
    scoreOrNil(call.reply(), SortedSets.find(set(call), call.args(), 2));
  }

  private static void zmscore(Call call) {
    SortedSetValue set = set(call);
    call.reply().array(call.args().count() - 2);
    for (int i = 2; i < call.args().count(); i++) {
      scoreOrNil(call.reply(), SortedSets.find(set, call.args(), i));
      call.step();
    }
  }

  private static void rank(Call call, boolean fromEnd) {
    Args args = call.args();
    Reply reply = call.reply();
    if (args.count() > 4) {
      throw CommandException.arity(call.command());
    }
    boolean withScore = args.count() == 4;
    if (withScore && !args.is(3, "withscore")) {
      throw CommandException.syntax();
    }
    SortedSetValue set = set(call);
    double score = SortedSets.find(set, args, 2);
    if (Double.isNaN(score)) {
      if (withScore) {
        reply.nilArray();
      } else {
        reply.nil();
      }
      return;
    }
    if (withScore) {
      reply.array(2);
    }
    reply.integer(fromEnd ? set.size() - 1 - set.rankOfFound() : set.rankOfFound());
    if (withScore) {
      reply.real(score);
    }
  }

  private static void zrandmember(Call call) {
    Args args = call.args();
    if (args.count() == 2) {
      anyMember(call.reply(), set(call), Layout.MEMBERS);
      return;
    }
    long count = Ranges.signed(args, 2);
    boolean withScores = args.count() == 4;
    if (args.count() > 4 || (withScores && !args.is(3, "withscores"))) {
      throw CommandException.syntax();
    }
    if (withScores && Math.abs(count) > Long.MAX_VALUE / 2) {
      throw CommandException.error("value is out of range");
    }
    SortedSetValue set = set(call);
    Layout layout = Layout.of(call, withScores);
    if (count >= set.size() || set.size() == 0) {
      layout.array(call, set, 0, set.size(), true);
      return;
    }
    Repeats.expect(
        call.reply(),
        Math.abs(count),
        set.size(),
        () -> layout.array(call, set, 0, set.size(), false));
    layout.header(call.reply(), Math.abs(count));
    Shuffle ranks = new Shuffle(set.size(), ThreadLocalRandom.current());
    for (long i = 0; i < Math.abs(count); i++) {
      if (count < 0) {
        anyMember(call.reply(), set, layout);
      } else {
        layout.one(call.reply(), set.read(ranks.get(i), 1), 0);
      }
      call.step();
    }
  }

  private static void anyMember(Reply reply, SortedSetValue set, Layout layout) {
    if (set.size() == 0) {
      reply.nil();
    } else {
      layout.one(reply, set.read(ThreadLocalRandom.current().nextLong(set.size()), 1), 0);
    }
  }

  private static void zscan(Call call) {
    ScanOptions.cursor(call.args(), 2);
    Entry entry = call.key(1);
    SortedSetValue set = SortedSets.set(call, entry);
    Reply reply = call.reply();
    if (set.size() == 0) {
      ScanOptions.finishEmpty(reply);
      return;
    }
    ScanOptions options = ScanOptions.parse(call, Type.ZSET);
    long left = entry.isPacked() ? Long.MAX_VALUE : options.count();
    long next = entry.isPacked() ? 0 : options.position();
    long mark = reply.mark();
    long matches = 0;
    do {
      next = set.scan(next, left);
      left -= set.rows().size();
      matches += writeMatches(call, set.rows(), options);
    } while (next != 0 && left > 0);
    options.finish(mark, next, options.membersOnly() ? matches : 2 * matches);
  }

  private static int writeMatches(Call call, Rows rows, ScanOptions options) {
    int matches = 0;
    for (int i = 0; i < rows.size(); i++) {
      if (options.matches(rows.address(i), rows.length(i))) {
        call.reply().bulk(rows.address(i), rows.length(i));
        if (!options.membersOnly()) {
          call.reply().bulkReal(rows.score(i));
        }
        matches++;
      }
      call.step();
    }
    return matches;
  }

  private static SortedSetValue set(Call call) {
    return SortedSets.set(call, call.key(1));
  }
}
