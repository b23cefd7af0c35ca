package io.holdfast.node.commands.sets;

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
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Scratch;
import io.holdfast.node.value.Gathered;
import io.holdfast.node.value.Packed;
import io.holdfast.node.value.hash.Dictionary;
import io.holdfast.node.value.set.SetAlgebra;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The commands that combine sets. Their results are the same on a replica, in whatever order. */
public final class SetOperations {
  private static final Keys TARGET_AND_INPUTS = Keys.ALL.access(Access.WRITE, Access.READ);

  public static final Family FAMILY =
      new Family(
          "set",
          reading("sinter", SetOperations::intersect),
          reading("sunion", SetAlgebra::unite),
          reading("sdiff", SetAlgebra::subtract),
          storing("sinterstore", SetOperations::intersect),
          storing("sunionstore", SetAlgebra::unite),
          storing("sdiffstore", SetAlgebra::subtract),
          new Row("sintercard", -3, Keys.NONE.andCounted(1), SetOperations::sintercard, READONLY));

  private SetOperations() {}

  private static Command reading(String name, BiConsumer<SetAlgebra, Gathered> operation) {
    return new Row(
        name,
        -2,
        Keys.ALL,
        call -> combine(call, 1, operation, result -> reply(call, result)),
        READONLY);
  }

  private static Command storing(String name, BiConsumer<SetAlgebra, Gathered> operation) {
    return new Row(name, -3, TARGET_AND_INPUTS, call -> store(call, operation), WRITE, DENYOOM);
  }

  private static List<Entry> operands(Call call, int from, int to) {
    return IntStream.range(from, to).mapToObj(call::key).toList();
  }

  private static void intersect(SetAlgebra sets, Gathered out) {
    sets.intersect(
        (address, length) -> {
          out.add(address, length);
          return true;
        });
  }

  private static void combine(
      Call call, int firstKey, BiConsumer<SetAlgebra, Gathered> operation, Consumer<Gathered> use) {
    List<Entry> keys = operands(call, firstKey, call.args().count());
    Scratch.lend(
        call.keyspace(),
        call::breathe,
        scratch -> {
          try (Gathered result = new Gathered(scratch::take)) {
            operation.accept(new SetAlgebra(keys, call::step), result);
            use.accept(result);
          }
        });
  }

  private static void reply(Call call, Gathered result) {
    call.reply().set(result.count());
    for (long at = result.begin(); at < result.end(); at = Packed.next(at)) {
      call.reply().bulk(Packed.bytes(at), Packed.length(at));
      call.step();
    }
  }

  private static void store(Call call, BiConsumer<SetAlgebra, Gathered> operation) {
    Entry target = call.key(1);
    combine(call, 2, operation, result -> store(call, target, result));
  }

  private static void store(Call call, Entry target, Gathered result) {
    call.keyspace().reserve(Dictionary.bytesFor(result.count(), result.bytes()));
    boolean existed = target.delete();
    Dictionary set = SetCommands.set(call, target);
    set.expect(result.count());
    for (long at = result.begin(); at < result.end(); at = Packed.next(at)) {
      set.add(Packed.bytes(at), Packed.length(at));
      call.step();
    }
    if (result.count() > 0) {
      call.notify(Notice.SET, call.command().name(), target);
    } else if (existed) {
      call.notify(Notice.GENERIC, "del", target);
    }
    call.reply().integer(result.count());
  }

  private static void sintercard(Call call) {
    Args args = call.args();
    long keys = Ranges.atLeast(args, 1, 1, "numkeys should be greater than 0");
    if (keys > args.count() - 2) {
      throw CommandException.error("Number of keys can't be greater than number of args");
    }
    long limit = limit(args, 2 + (int) keys);
    long[] found = {0};
    new SetAlgebra(operands(call, 2, 2 + (int) keys), call::step)
        .intersect((_, _) -> ++found[0] != limit);
    call.reply().integer(found[0]);
  }

  /** 0 for none. */
  private static long limit(Args args, int from) {
    long limit = 0;
    for (int i = from; i < args.count(); i += 2) {
      if (!args.is(i, "limit") || i + 1 == args.count()) {
        throw CommandException.syntax();
      }
      limit = Ranges.atLeast(args, i + 1, 0, "LIMIT can't be negative");
    }
    return limit;
  }
}
