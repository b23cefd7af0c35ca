package io.holdfast.node.commands.zsets;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Access;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Ranges;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.text.Doubles;
import io.holdfast.node.value.zset.Aggregate;
import io.holdfast.node.value.zset.Combiner;
import io.holdfast.node.value.zset.Draft;
import io.holdfast.node.value.zset.Pace;
import java.util.ArrayList;
import java.util.List;

/** Union, intersection and difference of sorted sets and sets. */
public final class SortedSetOperations {
  private static final Keys INPUTS = Keys.NONE.andCounted(1);
  private static final Keys TARGET_AND_INPUTS =
      Keys.FIRST.andCounted(2).access(Access.WRITE, Access.READ);

  public static final Family FAMILY =
      new Family(
          SortedSets.GROUP,
          listing("zunion", Operator.UNION),
          listing("zinter", Operator.INTERSECTION),
          listing("zdiff", Operator.DIFFERENCE),
          storing("zunionstore", Operator.UNION),
          storing("zinterstore", Operator.INTERSECTION),
          storing("zdiffstore", Operator.DIFFERENCE),
          new Row("zintercard", -3, INPUTS, SortedSetOperations::zintercard, READONLY));

  private enum Operator {
    UNION,
    INTERSECTION,
    DIFFERENCE
  }

  private record Request(List<Combiner.Source> sources, Aggregate aggregate, boolean withScores) {}

  private SortedSetOperations() {}

  private static Command listing(String name, Operator operator) {
    return new Row(name, -3, INPUTS, c -> list(c, operator), READONLY);
  }

  private static Command storing(String name, Operator operator) {
    return new Row(name, -4, TARGET_AND_INPUTS, c -> store(c, operator), WRITE, DENYOOM);
  }

  private static void list(Call call, Operator operator) {
    Request request = parse(call, 1, operator, true);
    Draft result = compute(call, operator, request, call.peek(2));
    Layout.of(call, request.withScores()).array(call, result, 0, result.size(), false);
  }

  private static void store(Call call, Operator operator) {
    Request request = parse(call, 2, operator, false);
    Entry target = call.key(1);
    SortedSets.store(call, target, compute(call, operator, request, target));
  }

  private static void zintercard(Call call) {
    Args args = call.args();
    List<Combiner.Source> sources = inputs(call, 1);
    long limit = 0;
    for (int i = 2 + sources.size(); i < args.count(); i += 2) {
      if (!args.is(i, "limit") || i + 1 == args.count()) {
        throw CommandException.syntax();
      }
      limit = Ranges.atLeast(args, i + 1, 0, "LIMIT can't be negative");
    }
    long most = limit == 0 ? Long.MAX_VALUE : limit;
    Pace pace = SortedSets.pace(call);
    call.reply().integer(SortedSets.combiner(call).intersectionSize(sources, most, pace));
  }

  private static Draft compute(Call call, Operator operator, Request request, Entry host) {
    Combiner combiner = SortedSets.combiner(call);
    Pace pace = SortedSets.pace(call);
    List<Combiner.Source> sources = request.sources();
    return switch (operator) {
      case UNION -> combiner.union(sources, request.aggregate(), host, pace);
      case INTERSECTION -> combiner.intersection(sources, request.aggregate(), host, pace);
      case DIFFERENCE -> combiner.difference(sources, host, pace);
    };
  }

  /** Reads {@code numkeys}, which is at this position, and all that follows it. */
  private static Request parse(Call call, int position, Operator operator, boolean lists) {
    Args args = call.args();
    List<Combiner.Source> sources = inputs(call, position);
    boolean combines = operator != Operator.DIFFERENCE;
    Aggregate aggregate = Aggregate.SUM;
    boolean withScores = false;
    for (int i = position + 1 + sources.size(); i < args.count(); i++) {
      if (combines && args.is(i, "weights") && i + sources.size() < args.count()) {
        for (int s = 0; s < sources.size(); s++) {
          sources.set(s, sources.get(s).weighted(weight(args, ++i)));
        }
      } else if (combines && args.is(i, "aggregate") && i + 1 < args.count()) {
        aggregate = aggregate(args, ++i);
      } else if (lists && args.is(i, "withscores")) {
        withScores = true;
      } else {
        throw CommandException.syntax();
      }
    }
    return new Request(sources, aggregate, withScores);
  }

  private static List<Combiner.Source> inputs(Call call, int position) {
    long count = call.args().integer(position);
    if (count < 1) {
      throw CommandException.error(
          "at least 1 input key is needed for '" + call.command().name() + "' command");
    }
    if (count >= call.args().count() - position) {
      throw CommandException.syntax();
    }
    List<Combiner.Source> sources = new ArrayList<>();
    for (int i = 1; i <= count; i++) {
      sources.add(SortedSets.combiner(call).source(call.key(position + i)));
    }
    return sources;
  }

  private static double weight(Args args, int i) {
    double weight = Doubles.parse(args.address(i), args.length(i));
    if (Double.isNaN(weight)) {
      throw CommandException.error("weight value is not a float");
    }
    return weight;
  }

  private static Aggregate aggregate(Args args, int i) {
    if (args.is(i, "sum")) {
      return Aggregate.SUM;
    } else if (args.is(i, "min")) {
      return Aggregate.MIN;
    } else if (args.is(i, "max")) {
      return Aggregate.MAX;
    }
    throw CommandException.syntax();
  }
}
