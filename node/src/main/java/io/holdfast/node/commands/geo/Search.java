package io.holdfast.node.commands.geo;

import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.geo.Query.Syntax;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.memory.Hash;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Scratch;
import io.holdfast.node.value.Gathered;
import io.holdfast.node.value.Packed;
import io.holdfast.node.value.zset.Rows;
import io.holdfast.node.value.zset.SortedSetValue;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs GEOSEARCH and its relatives: reads each cell that covers the area, as far as it lies in the
 * area's {@link Window}, and tests each member there. With COUNT, it holds only a few times that
 * many at once, and the window closes in on the nearest.
 */
final class Search implements Matches.Pacer {
  /** A search that finds more, or that stores, counts its working memory against the limit. */
  private static final int MOST_UNMETERED = 1 << 14;

  /** Reading this many members costs about as much as finding where a cell ends. */
  private static final int FIRST_READ = 16;

  private static final int FEWEST_TO_PRUNE = 32;
  private static final long WORK_PER_BREATH = 1 << 20;

  /** What a stored member takes beyond its bytes, with room for the table to double. */
  private static final int MEMBER_OVERHEAD = 64;

  private final Query query = new Query();
  private final Cells cells = new Cells();
  private final Matches matches = new Matches();
  private final SortedSetValue set = new SortedSetValue();
  private @Nullable Call call;
  private long work;

  /** Once enough are held, a place must beat this distance, times the order, to be kept. */
  private double worstKept;

  void run(Call call, Syntax syntax, boolean mayStore) {
    this.call = call;
    Entry source = call.key(syntax.source);
    query.area().begin(mayStore ? Sphere.STRICT : Sphere.QUICK);
    query.parse(call.args(), syntax, mayStore, set.at(source));
    try {
      if (query.target() != 0) {
        Entry target = call.key(query.target());
        String event = syntax.isRadius() ? "georadiusstore" : "geosearchstore";
        Scratch.lend(
            call.keyspace(), call::breathe, scratch -> store(source, target, event, scratch));
        return;
      } else if (!find(source, null)) {
        Scratch.lend(call.keyspace(), call::breathe, scratch -> find(source, scratch));
      }
      list(call.reply());
    } finally {
      matches.reset();
    }
  }

  @Override
  public void work(long amount) {
    work += amount;
    if (work >= WORK_PER_BREATH) {
      work = 0;
      call().breathe();
    }
  }

  /** Fills {@link #matches}. Without scratch memory, it returns false if they are too many. */
  private boolean find(Entry source, @Nullable Scratch scratch) {
    matches.reset();
    long size = set.at(source).size();
    if (size == 0) {
      return true;
    }
    query.area().finish();
    cells.cover(query.area());
    worstKept = Double.POSITIVE_INFINITY;
    Window window = query.area().window();
    long metered = 0;
    for (int cell = 0; cell < cells.count() && !hasEnough(); cell++) {
      if (!window.meets(cells.first(cell), cells.last(cell))) {
        continue;
      }
      long rank = set.countBelow((double) window.raise(cells.first(cell)), false);
      boolean more = true;
      for (int most = FIRST_READ; more && rank < size; most = Math.min(2 * most, Rows.MOST)) {
        Rows rows = set.read(rank, Math.min(most, size - rank));
        more = test(rows, window.lower(cells.last(cell)));
        rank += rows.size();
        if (scratch == null && matches.size() > MOST_UNMETERED) {
          return false;
        } else if (scratch != null && matches.size() > metered) {
          scratch.take((matches.size() - metered) * Matches.BYTES_EACH);
          metered = matches.size();
        }
      }
    }
    keepBest();
    return true;
  }

  private boolean hasEnough() {
    return query.has(Query.ANY) && matches.size() == query.count();
  }

  /** Tests the members up to a hash, and returns whether the search goes on after these. */
  private boolean test(Rows rows, long last) {
    Area area = query.area();
    int i = 0;
    for (; i < rows.size() && (long) rows.score(i) <= last && !hasEnough(); i++) {
      if (area.window().contains((long) rows.score(i))) {
        consider(rows, i);
      }
      work(area.cost());
    }
    if (matches.size() >= FEWEST_TO_PRUNE && matches.size() / 2 >= query.count()) {
      keepBest();
      worstKept = matches.distance(matches.size() - 1) * query.order();
      if (query.order() > 0) {
        area.forgetBeyond(worstKept);
      }
    }
    return i == rows.size();
  }

  private void consider(Rows rows, int i) {
    double longitude = Geohash.longitude((long) rows.score(i));
    double latitude = Geohash.latitude((long) rows.score(i));
    if (query.area().contains(longitude, latitude)) {
      double distance = query.needsDistances() ? query.area().fromCentre(longitude, latitude) : 0;
      if (distance * query.order() < worstKept) {
        matches.add(distance, rows.score(i), rows.address(i), rows.length(i));
      }
    }
  }

  private void keepBest() {
    if (query.order() != 0) {
      matches.sort(query.order(), this);
      matches.keepFirst(query.count());
    }
  }

  private void list(Reply reply) {
    reply.array(matches.size());
    for (long i = 0; i < matches.size(); i++) {
      if (query.extras() > 0) {
        reply.array(1 + query.extras());
      }
      reply.bulk(matches.address(i), matches.length(i));
      if (query.has(Query.WITH_DISTANCE)) {
        Places.writeDistance(reply, matches.distance(i) / query.unit());
      }
      if (query.has(Query.WITH_HASH)) {
        reply.integer((long) matches.score(i));
      }
      if (query.has(Query.WITH_COORDINATES)) {
        Places.writeCoordinates(reply, (long) matches.score(i));
      }
      call().step();
    }
  }

  /**
   * The members are copied out first: making room may move them, and the target may be the source.
   */
  private void store(Entry source, Entry target, String event, Scratch scratch) {
    find(source, scratch);
    try (Gathered members = new Gathered(scratch::take)) {
      for (long i = 0; i < matches.size(); i++) {
        members.add(matches.address(i), matches.length(i));
      }
      if (members.count() > 0) {
        call().keyspace().reserve(members.bytes() + members.count() * MEMBER_OVERHEAD);
        target.delete();
        fill(target, members);
        call().notify(Notice.ZSET, event, target);
      } else if (target.delete()) {
        call().notify(Notice.GENERIC, "del", target);
      }
      call().reply().integer(members.count());
    }
  }

  private void fill(Entry target, Gathered members) {
    set.at(target);
    long member = members.begin();
    for (long i = 0; i < members.count(); i++, member = Packed.next(member)) {
      long bytes = Packed.bytes(member);
      int length = Packed.length(member);
      double score =
          query.has(Query.STORE_DISTANCE) ? matches.distance(i) / query.unit() : matches.score(i);
      set.add(bytes, length, Hash.of(bytes, length), score);
      call().step();
    }
  }

  private Call call() {
    return Objects.requireNonNull(call);
  }
}
