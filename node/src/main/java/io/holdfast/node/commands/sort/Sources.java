package io.holdfast.node.commands.sort;

import io.holdfast.node.exec.Call;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Gathered;
import io.holdfast.node.value.hash.Dictionary;
import io.holdfast.node.value.list.ListValue;
import io.holdfast.node.value.zset.Rows;
import io.holdfast.node.value.zset.SortedSetValue;

/** Copies the elements that SORT works on out of a list, set or sorted set. */
final class Sources {
  private Sources() {}

  static long size(Entry source, Type type) {
    return switch (type) {
      case LIST -> new ListValue().at(source).size();
      case ZSET -> new SortedSetValue().at(source).size();
      default -> new Dictionary(Type.SET).at(source).size();
    };
  }

  /** Copies a range of ranks, counted from the last if {@code backwards}. A set has no last. */
  static void copy(
      Call call, Entry source, long first, long count, boolean backwards, Gathered out) {
    if (count == 0) {
      return;
    }
    switch (source.type()) {
      case LIST -> copyList(call, new ListValue().at(source), first, count, backwards, out);
      case ZSET -> copySorted(call, new SortedSetValue().at(source), first, count, backwards, out);
      default -> copySet(call, new Dictionary(Type.SET).at(source), first, count, out);
    }
  }

  private static void copyList(
      Call call, ListValue list, long first, long count, boolean backwards, Gathered out) {
    list.seek(backwards ? list.size() - 1 - first : first);
    out.add(list.address(), list.length());
    while (out.count() < count) {
      list.step(!backwards);
      out.add(list.address(), list.length());
      call.step();
    }
  }

  private static void copySorted(
      Call call, SortedSetValue set, long first, long count, boolean backwards, Gathered out) {
    long lowest = backwards ? set.size() - first - count : first;
    while (out.count() < count) {
      Rows rows = set.readNext(lowest, count, out.count(), backwards);
      for (int i = 0; i < rows.size(); i++) {
        int row = backwards ? rows.size() - 1 - i : i;
        out.add(rows.address(row), rows.length(row));
        call.step();
      }
    }
  }

  private static void copySet(Call call, Dictionary set, long first, long count, Gathered out) {
    set.rewind();
    for (long rank = 0; rank < first + count && set.next(); rank++) {
      if (rank >= first) {
        out.add(set.member(), set.memberLength());
      }
      call.step();
    }
  }
}
