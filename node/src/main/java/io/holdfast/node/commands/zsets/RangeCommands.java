package io.holdfast.node.commands.zsets;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;
import static io.holdfast.node.commands.zsets.Scale.LEX;
import static io.holdfast.node.commands.zsets.Scale.RANK;
import static io.holdfast.node.commands.zsets.Scale.SCORE;

import io.holdfast.node.command.Access;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Local;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.zset.Draft;
import io.holdfast.node.value.zset.Pace;
import io.holdfast.node.value.zset.SortedSetValue;

/** Listing, counting, copying and removing a range of ranks, scores or members. */
public final class RangeCommands {
  private static final Keys TO_FROM = Keys.FIRST_TWO.access(Access.WRITE, Access.READ);

  public static final Family FAMILY =
      new Family(
          SortedSets.GROUP,
          new Row("zrange", -4, Keys.FIRST, c -> list(c, RANK, false, true), READONLY),
          fixedListing("zrevrange", RANK, true),
          fixedListing("zrangebyscore", SCORE, false),
          fixedListing("zrevrangebyscore", SCORE, true),
          fixedListing("zrangebylex", LEX, false),
          fixedListing("zrevrangebylex", LEX, true),
          new Row("zrangestore", -5, TO_FROM, RangeCommands::store, WRITE, DENYOOM),
          new Row("zcount", 4, Keys.FIRST, c -> count(c, SCORE), READONLY, FAST),
          new Row("zlexcount", 4, Keys.FIRST, c -> count(c, LEX), READONLY, FAST),
          new Row("zremrangebyrank", 4, Keys.TARGET, c -> remove(c, RANK), WRITE),
          new Row("zremrangebyscore", 4, Keys.TARGET, c -> remove(c, SCORE), WRITE),
          new Row("zremrangebylex", 4, Keys.TARGET, c -> remove(c, LEX), WRITE));

  private static final Local<Range> RANGE = new Local<>(Range::new);

  private RangeCommands() {}

  private static Command fixedListing(String name, Scale scale, boolean backwards) {
    return new Row(name, -4, Keys.FIRST, c -> list(c, scale, backwards, false), READONLY);
  }

  private static void list(Call call, Scale scale, boolean backwards, boolean free) {
    Range range = call.local(RANGE).parse(call.args(), 1, scale, backwards, free);
    SortedSetValue set = SortedSets.set(call, call.key(1));
    range.resolve(call.args(), set);
    Layout.of(call, range.withScores).array(call, set, range.first, range.count, range.backwards);
  }

  private static void store(Call call) {
    Range range = call.local(RANGE).parse(call.args(), 2, RANK, false, true);
    Entry target = call.key(1);
    Entry source = call.key(2);
    range.resolve(call.args(), SortedSets.set(call, source));
    Pace pace = SortedSets.pace(call);
    Draft result = SortedSets.combiner(call).slice(source, range.first, range.count, target, pace);
    SortedSets.store(call, target, result);
  }

  private static void count(Call call, Scale scale) {
    Range range = call.local(RANGE).parseEnds(call.args(), scale);
    range.resolve(call.args(), SortedSets.set(call, call.key(1)));
    call.reply().integer(range.count);
  }

  private static void remove(Call call, Scale scale) {
    Range range = call.local(RANGE).parseEnds(call.args(), scale);
    Entry entry = call.key(1);
    SortedSetValue set = SortedSets.set(call, entry);
    range.resolve(call.args(), set);
    if (range.count > 0) {
      SortedSets.removeRange(call, set, range.first, range.count);
      call.notifyRemoval(Notice.ZSET, call.command().name(), entry);
    }
    call.reply().integer(range.count);
  }
}
