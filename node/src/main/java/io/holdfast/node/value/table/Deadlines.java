package io.holdfast.node.value.table;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;
import java.util.function.LongPredicate;

/**
 * A reusable view of a {@link MemberTable} whose members may each have a deadline.
 *
 * <p>A deadline lies beside its member, as a stamp in {@link Records}, and no index points at it.
 * Instead each page of records has a time before which nothing in it is due, and a tournament tree
 * over the pages' handles gives the soonest. So a deadline costs ten bytes, and putting it off is
 * one store. The price is that a page's time may be too early, and that to find what is due takes a
 * scan of the page, which also corrects its time.
 *
 * <pre>
 * The block that the table's owner's word names:
 * | 0 members with a deadline | 8 leaves, a power of two | 16 node 1 | 24 node 2 | ...
 * </pre>
 *
 * Node n is the least of nodes 2n and 2n + 1, and node {@code leaves + h} is page h's.
 */
public final class Deadlines implements MemberTable.Mover {
  /** The deadline of a member that has none. */
  public static final long NONE = 0;

  private static final int COUNT = 0;
  private static final int LEAVES = 8;
  private static final int ROOT = 1;
  private static final int FEWEST_LEAVES = 8;
  private static final long NOT_DUE = Long.MAX_VALUE;

  private final MemberTable table = new MemberTable(this);
  private int pagesLeft;

  /** Must be the only way in which the table is changed, once a member has had a deadline. */
  public MemberTable table() {
    return table;
  }

  /** A time before which nothing is due, or {@link #NONE} if no member has a deadline. */
  public long soonest() {
    return handle() == 0 || Mem.getLong(tree() + COUNT) == 0 ? NONE : get(tree(), ROOT);
  }

  public long of(long ref) {
    long stamp = Records.stamp(table.blocks(), ref);
    return stamp == 0 ? NONE : Mem.getLong(stamp);
  }

  /**
   * Gives a member a deadline, after which no ref is good, or takes it away, which moves nothing.
   * Take it away before removing the member or resizing its payload.
   */
  public void set(long ref, long deadline) {
    long stamped = ref;
    long stamp = Records.stamp(table.blocks(), ref);
    if (stamp == 0) {
      if (deadline == NONE) {
        return;
      }
      stamped = table.addStamp(ref);
      stamp = Records.stamp(table.blocks(), stamped);
    }
    long old = Mem.getLong(stamp);
    Mem.putLong(stamp, deadline);
    if (deadline != NONE && (old == NONE || deadline < old)) {
      cover(Records.page(stamped), deadline);
    }
    if ((old == NONE) != (deadline == NONE)) {
      Mem.putLong(tree() + COUNT, Mem.getLong(tree() + COUNT) + (old == NONE ? 1 : -1));
    }
  }

  /**
   * Offers the refs of members whose deadline is before {@code now}, in no useful order, until the
   * visitor refuses one or so many pages have been scanned. The visitor changes nothing.
   */
  public void visitDue(long now, int mostPages, LongPredicate visitor) {
    pagesLeft = mostPages;
    visit(tree(), ROOT, now, visitor);
  }

  @Override
  public void moved(long from, long to) {
    if (handle() != 0 && of(to) != NONE) {
      cover(Records.page(to), of(to));
    }
  }

  @Override
  public void emptied(int page) {
    if (handle() != 0 && page < leaves(tree())) {
      long tree = tree();
      put(tree, leaves(tree) + page, NOT_DUE);
      for (long node = (leaves(tree) + page) / 2; node >= ROOT; node /= 2) {
        recompute(tree, node);
      }
    }
  }

  private void visit(long tree, long node, long now, LongPredicate visitor) {
    if (pagesLeft <= 0 || get(tree, node) >= now) {
      return;
    }
    if (node >= leaves(tree)) {
      put(tree, node, scan((int) (node - leaves(tree)), now, visitor));
    } else {
      visit(tree, 2 * node, now, visitor);
      visit(tree, 2 * node + 1, now, visitor);
      recompute(tree, node);
    }
  }

  /** Returns the page's soonest deadline. */
  private long scan(int page, long now, LongPredicate visitor) {
    long[] soonest = {NOT_DUE};
    Records.forEachStamp(
        table.blocks(),
        page,
        (ref, deadline) -> {
          if (deadline != NONE) {
            soonest[0] = Math.min(soonest[0], deadline);
            if (deadline < now && pagesLeft > 0 && !visitor.test(ref)) {
              pagesLeft = 0;
            }
          }
        });
    pagesLeft--;
    return soonest[0];
  }

  /** Makes a page's time no later than this. */
  private void cover(int page, long deadline) {
    if (handle() == 0 || page >= leaves(tree())) {
      grow(Math.max(FEWEST_LEAVES, 2L * Integer.highestOneBit(page)));
    }
    long tree = tree();
    for (long node = leaves(tree) + page; node >= ROOT && get(tree, node) > deadline; node /= 2) {
      put(tree, node, deadline);
    }
  }

  private void grow(long leaves) {
    Blocks blocks = table.blocks();
    int old = handle();
    int handle = blocks.allocate(Math.toIntExact(offset(2 * leaves)));
    long tree = blocks.address(handle);
    long kept = old == 0 ? 0 : leaves(tree());
    Mem.putLong(tree + COUNT, old == 0 ? 0 : Mem.getLong(tree() + COUNT));
    Mem.putLong(tree + LEAVES, leaves);
    for (long page = 0; page < leaves; page++) {
      put(tree, leaves + page, page < kept ? get(blocks.address(old), kept + page) : NOT_DUE);
    }
    for (long node = leaves - 1; node >= ROOT; node--) {
      recompute(tree, node);
    }
    if (old != 0) {
      blocks.free(old);
    }
    Mem.putLong(table.ownersWord(), handle);
  }

  private int handle() {
    return (int) Mem.getLong(table.ownersWord());
  }

  private long tree() {
    return table.blocks().address(handle());
  }

  /** Makes a node the least of its children. */
  private static void recompute(long tree, long node) {
    put(tree, node, Math.min(get(tree, 2 * node), get(tree, 2 * node + 1)));
  }

  private static long leaves(long tree) {
    return Mem.getLong(tree + LEAVES);
  }

  private static long get(long tree, long node) {
    return Mem.getLong(tree + offset(node));
  }

  private static void put(long tree, long node, long time) {
    Mem.putLong(tree + offset(node), time);
  }

  private static long offset(long node) {
    return LEAVES + node * Long.BYTES;
  }
}
