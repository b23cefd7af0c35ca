package io.holdfast.node.commands.sort;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WHOLE_STORE;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.acl.User;
import io.holdfast.node.command.Access;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Effects;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Scratch;
import io.holdfast.node.store.StoreException;
import io.holdfast.node.store.Type;
import io.holdfast.node.text.Doubles;
import io.holdfast.node.value.Gathered;
import io.holdfast.node.value.Packed;
import io.holdfast.node.value.list.ListValue;

/** SORT and SORT_RO. A pattern may name any key, so they lock the whole store. */
public final class SortCommands implements AutoCloseable {
  public static final Family FAMILY =
      new Family(
          "generic",
          new Row(
                  "sort",
                  -2,
                  Keys.FIRST.and(SortOptions::findStore).access(Access.READ, Access.WRITE),
                  call -> sort(call, true),
                  WRITE,
                  DENYOOM,
                  WHOLE_STORE)
              .categories("write set sortedset list slow dangerous"),
          new Row("sort_ro", -2, Keys.FIRST, call -> sort(call, false), READONLY, WHOLE_STORE)
              .categories("read set sortedset list slow dangerous"));

  private final Call call;
  private final SortOptions options;
  private final Scratch scratch;
  private final Gathered elements;
  private final Gathered stored;
  private final Buffer key = new Buffer();

  private SortCommands(Call call, SortOptions options, Scratch scratch) {
    this.call = call;
    this.options = options;
    this.scratch = scratch;
    this.elements = new Gathered(scratch::take);
    this.stored = elements.sibling();
  }

  /** A try can run short only before it has begun to reply, or to store. */
  private static void sort(Call call, boolean mayStore) {
    SortOptions options = new SortOptions(call.args(), mayStore);
    User user = call.session().login.user();
    if (user != null && !user.readsEveryKey(call.command(), call.args(), call.session().db)) {
      options.refusePatterns();
    }
    Entry source = call.key(1);
    Scratch.lend(
        call.keyspace(),
        call::breathe,
        scratch -> {
          try (SortCommands sort = new SortCommands(call, options, scratch)) {
            sort.run(source);
          }
        });
  }

  private void run(Entry source) {
    Type type = source.exists() ? source.type() : Type.LIST;
    if (type != Type.LIST && type != Type.SET && type != Type.ZSET) {
      throw new StoreException(StoreException.Reason.WRONG_TYPE);
    }
    if (type == Type.SET && !options.sorts && (options.store != 0 || call.isNested())) {
      options.sortByText(); // As Redis does, so that scripts and stored lists are repeatable.
    }
    long mark = call.reply().mark();
    long size = Sources.size(source, type);
    long first = options.first(size);
    long count = options.count(size);
    if (options.sorts) {
      scratch.take(size * Rows.BYTES_EACH);
      Sources.copy(call, source, 0, size, false, elements);
      emitSorted(first, count);
    } else {
      Sources.copy(call, source, first, count, options.descending, elements);
      for (long at = elements.begin(); at < elements.end(); at = Packed.next(at)) {
        emit(at);
      }
    }
    if (options.store == 0) {
      call.reply().arrayAt(mark, count * Math.max(1, options.gets.size()));
    } else {
      store(call.key(options.store));
    }
  }

  private void emitSorted(long first, long count) {
    try (Rows rows = new Rows(options.alphabetic, options.descending, call::step)) {
      for (long at = elements.begin(); at < elements.end(); at = Packed.next(at)) {
        weigh(at, rows);
        call.step();
      }
      rows.sort(first + count);
      for (long rank = first; rank < first + count; rank++) {
        emit(rows.element(rank));
      }
    }
  }

  private void weigh(long element, Rows rows) {
    Pattern by = options.by;
    boolean found = by == null || by.find(call, element, key);
    long weight = by == null ? Packed.bytes(element) : by.value();
    int length = by == null ? Packed.length(element) : by.valueLength();
    if (options.alphabetic) {
      rows.add(element, weight, found ? length : Rows.MISSING);
    } else {
      rows.add(element, found ? number(weight, length) : 0);
    }
  }

  /** As C's {@code strtod} reads it: blanks may lead, a NUL ends it, and no text at all is 0. */
  private static double number(long text, int length) {
    long nul = Mem.indexOf(text, text + length, 0);
    long end = nul < 0 ? text + length : nul;
    long start = text;
    while (start < end && " \t\n\13\f\r".indexOf(Mem.getByte(start)) >= 0) {
      start++;
    }
    double number = end == text ? 0 : Doubles.parse(start, (int) (end - start));
    if (Double.isNaN(number)) {
      throw CommandException.error("One or more scores can't be converted into double");
    }
    return number;
  }

  private void emit(long element) {
    if (options.gets.isEmpty()) {
      emit(Packed.bytes(element), Packed.length(element));
    }
    for (Pattern get : options.gets) {
      if (get.find(call, element, key)) {
        emit(get.value(), get.valueLength());
      } else if (options.store == 0) {
        call.reply().nil();
      } else {
        emit(element, 0);
      }
    }
    call.step();
  }

  private void emit(long address, int length) {
    if (options.store == 0) {
      call.reply().bulk(address, length);
    } else {
      stored.add(address, length);
    }
  }

  /** Logs the list itself: making room may evict the very keys that it was made from. */
  private void store(Entry target) {
    call.keyspace().reserve(stored.bytes() + stored.count());
    boolean existed = target.delete();
    ListValue list = new ListValue().at(target);
    for (long at = stored.begin(); at < stored.end(); at = Packed.next(at)) {
      list.push(false, Packed.bytes(at), Packed.length(at));
      call.step();
    }
    if (call.isLogging() && (existed || target.exists())) {
      Effects.log(call, "DEL", target, 0);
      Effects.logEach(call, "RPUSH", target, stored);
    }
    if (target.exists()) {
      call.notify(Notice.LIST, "sortstore", target);
    } else if (existed) {
      call.notify(Notice.GENERIC, "del", target);
    }
    call.reply().integer(stored.count());
  }

  @Override
  public void close() {
    elements.close();
    stored.close();
    key.close();
  }
}
