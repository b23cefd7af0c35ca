package io.holdfast.node.value.zset;

import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.table.MemberBatch;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Union, intersection and difference, into a {@link Draft}. One instance serves one operation at a
 * time. The draft lies beside a host, which is no input's entry, though it may be of the same key.
 *
 * <p>Inputs are read a batch at a time, and each batch is looked up as a whole, so that its cache
 * misses overlap. A sorted input is read in order, which the draft's sort turns to account. Scores
 * are combined from the smallest input to the largest, as in Redis: rounding depends on that order,
 * and on nothing that differs between a master and its replica.
 */
public final class Combiner {
  /** One input, which may be absent. */
  public record Source(Entry key, long size, double weight) {
    public Source weighted(double newWeight) {
      return new Source(key, size, newWeight);
    }
  }

  /** A batch that is larger than this makes room for itself before it is copied. */
  private static final int LARGE_BATCH = 32 << 10;

  /** Copying blocks cannot breathe, so a set of more bytes than this is read like any other. */
  private static final long LONGEST_COPY = 128 << 20;

  private final SourceReader reader = new SourceReader();
  private final Rows rows = new Rows();
  private final double[] found = new double[MemberBatch.CAPACITY];

  /**
   * Makes an input of weight 1 of a set or sorted set.
   *
   * @throws io.holdfast.node.store.StoreException if the key holds another type
   */
  public Source source(Entry key) {
    return new Source(key, reader.size(key), 1);
  }

  public Draft union(List<Source> sources, Aggregate aggregate, Entry host, Pace pace) {
    List<Source> inOrder = smallestFirst(sources);
    Source largest = inOrder.getLast();
    List<Source> others = nonEmpty(inOrder.subList(0, inOrder.size() - 1));
    // Starting from the largest input changes the order, which only a sum of three or more shows.
    if (!isWorthCopying(largest) || (aggregate == Aggregate.SUM && others.size() > 1)) {
      Draft.reserveAhead(largest.size(), pace);
      return build(host, largest.size(), pace, draft -> unite(inOrder, aggregate, draft, pace));
    }
    Draft copy = new Draft(host, largest.key(), pace);
    if (others.isEmpty() && largest.weight() == 1) {
      return copy;
    }
    return fill(
        copy,
        draft -> {
          draft.reopen(largest.weight());
          unite(others, aggregate, draft, pace);
        });
  }

  public Draft intersection(List<Source> sources, Aggregate aggregate, Entry host, Pace pace) {
    List<Source> inOrder = smallestFirst(sources);
    Source smallest = inOrder.getFirst();
    Runnable filter = () -> intersect(inOrder, aggregate, pace);
    return build(
        host, smallest.size(), pace, draft -> copy(smallest, filter, draft, draft::addAll, pace));
  }

  /** Counts an intersection, up to a limit. */
  public long intersectionSize(List<Source> sources, long limit, Pace pace) {
    List<Source> inOrder = smallestFirst(sources);
    Source smallest = inOrder.getFirst();
    long count = 0;
    for (long cursor = 0, left = smallest.size(); left > 0 && count < limit; ) {
      cursor = reader.read(smallest.key(), cursor, rows);
      left -= rows.size();
      pace.probed(rows);
      intersect(inOrder, Aggregate.SUM, pace);
      count += rows.size();
    }
    return Math.min(count, limit);
  }

  /**
   * Takes the other inputs' members out of the first's. If they are many and small, it unites them
   * first, rather than ask each about every member.
   */
  public Draft difference(List<Source> sources, Entry host, Pace pace) {
    Source first = sources.getFirst();
    List<Source> others = nonEmpty(sources.subList(1, sources.size()));
    long unionCost = 2 * others.stream().mapToLong(Source::size).sum();
    if (unionCost >= first.size() * (others.size() - 1) || others.isEmpty()) {
      return remainder(first, () -> subtract(others, pace), host, pace);
    }
    Draft excluded = new Draft(first.key(), 0, pace);
    try {
      unite(others, Aggregate.SUM, excluded, pace);
      Runnable filter =
          () -> {
            excluded.findAll(rows.members, found);
            dropFound();
          };
      return remainder(first, filter, host, pace);
    } finally {
      excluded.release();
    }
  }

  /** Copies {@code count} members of a sorted set, from a rank on. */
  public Draft slice(Entry key, long first, long count, Entry host, Pace pace) {
    Draft.reserveAhead(count, pace);
    return build(
        host,
        count,
        pace,
        draft -> {
          for (long done = 0; done < count; done += rows.size()) {
            read(key, first + done, draft);
            rows.members.truncate((int) Math.min(rows.size(), count - done));
            pace.probed(rows);
            draft.addAll(rows);
          }
        });
  }

  private Draft remainder(Source first, Runnable filter, Entry host, Pace pace) {
    return build(
        host, first.size(), pace, draft -> copy(first, filter, draft, draft::addAll, pace));
  }

  private void unite(List<Source> sources, Aggregate aggregate, Draft draft, Pace pace) {
    for (Source source : sources) {
      Consumer<Rows> sink = draft.size() == 0 ? draft::addAll : r -> draft.merge(r, aggregate);
      copy(source, () -> {}, draft, sink, pace);
    }
  }

  /** Passes each batch of an input, weighted and then filtered, to a sink that fills the draft. */
  private void copy(Source source, Runnable filter, Draft draft, Consumer<Rows> sink, Pace pace) {
    for (long cursor = 0, left = source.size(); left > 0; ) {
      cursor = read(source.key(), cursor, draft);
      left -= rows.size();
      pace.probed(rows);
      weigh(source.weight());
      filter.run();
      sink.accept(rows);
    }
  }

  /** Reads a batch, with room made for it in the draft. */
  private long read(Entry key, long cursor, Draft draft) {
    draft.reserve(Rows.MOST, LARGE_BATCH);
    long next = reader.read(key, cursor, rows);
    if (rows.memberBytes() > LARGE_BATCH) {
      draft.reserve(rows.size(), rows.memberBytes());
      reader.read(key, cursor, rows);
    }
    return next;
  }

  private void weigh(double weight) {
    for (int i = 0; i < rows.size(); i++) {
      rows.scores[i] = Aggregate.orZero(rows.scores[i] * weight);
    }
  }

  /** Keeps the rows that are in every input after the first, and combines their scores. */
  private void intersect(List<Source> sources, Aggregate aggregate, Pace pace) {
    for (int s = 1; s < sources.size() && rows.size() > 0; s++) {
      Source source = sources.get(s);
      reader.findAll(source.key(), rows.members, found);
      pace.probed(rows);
      combine(source.weight(), aggregate);
      rows.dropMarked();
    }
  }

  private void combine(double weight, Aggregate aggregate) {
    for (int i = 0; i < rows.size(); i++) {
      rows.scores[i] =
          Double.isNaN(found[i]) ? Double.NaN : aggregate.apply(rows.scores[i], found[i] * weight);
    }
  }

  private void subtract(List<Source> others, Pace pace) {
    for (int s = 0; s < others.size() && rows.size() > 0; s++) {
      reader.findAll(others.get(s).key(), rows.members, found);
      pace.probed(rows);
      dropFound();
    }
  }

  private void dropFound() {
    for (int i = 0; i < rows.size(); i++) {
      rows.scores[i] = Double.isNaN(found[i]) ? rows.scores[i] : Double.NaN;
    }
    rows.dropMarked();
  }

  private static Draft build(Entry host, long expected, Pace pace, Consumer<Draft> filler) {
    return fill(new Draft(host, expected, pace), filler);
  }

  private static Draft fill(Draft draft, Consumer<Draft> filler) {
    try {
      filler.accept(draft);
      draft.finish();
      return draft;
    } finally {
      draft.release();
    }
  }

  private static boolean isWorthCopying(Source source) {
    return source.size() > PackedForm.MOST_MEMBERS
        && source.key().type() == Type.ZSET
        && source.key().bytes() <= LONGEST_COPY;
  }

  private static List<Source> nonEmpty(List<Source> sources) {
    return sources.stream().filter(source -> source.size() > 0).toList();
  }

  private static List<Source> smallestFirst(List<Source> sources) {
    return sources.stream().sorted(Comparator.comparingLong(Source::size)).toList();
  }
}
