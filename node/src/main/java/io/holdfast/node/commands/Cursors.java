package io.holdfast.node.commands;

import io.holdfast.node.exec.Call;
import io.holdfast.node.session.Entrance;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The cursors of SCAN and its kin. Every process orders its tables differently, so a position means
 * nothing to another, yet a client may keep its cursor through a failover or a move and not know of
 * them. A cursor therefore says what it counts in, and a walk starts again if that has changed: a
 * scan may repeat elements, but must miss none.
 *
 * <pre>
 * from its low bits | 40 position | 13 stamp, or 0 to be taken on trust
 * </pre>
 *
 * That is as much as a double holds exactly, which is how JavaScript and Lua keep a cursor.
 */
public final class Cursors {
  public static final int POSITION_BITS = 40;

  /** Stamps below this are processes', and the rest are for walks over several shards. */
  private static final int HALF = 1 << 12;

  private static final int OWN = ThreadLocalRandom.current().nextInt(1, HALF);

  private Cursors() {}

  /** The stamp of a walk over several shards, from a hash of all that its positions depend on. */
  public static int stampOfShards(int hash) {
    return HALF + Math.floorMod(hash, HALF - 1);
  }

  public static long of(int stamp, long position) {
    return position == 0 ? 0 : (long) stamp << POSITION_BITS | position;
  }

  public static long position(long cursor) {
    return cursor & ((1L << POSITION_BITS) - 1);
  }

  public static boolean bears(long cursor, int stamp) {
    return cursor >>> POSITION_BITS == stamp;
  }

  /** Where this node is to go on from. */
  static long resume(Call call, long cursor) {
    return !isStamped(call) || bears(cursor, OWN) || bears(cursor, 0) ? position(cursor) : 0;
  }

  static long issue(Call call, long position) {
    return of(isStamped(call) ? OWN : 0, position);
  }

  /** Some clients spread one scan over replicas or shards, and would start again for ever. */
  private static boolean isStamped(Call call) {
    return !call.isOnReplica() && call.session().entrance != Entrance.CLUSTER;
  }
}
