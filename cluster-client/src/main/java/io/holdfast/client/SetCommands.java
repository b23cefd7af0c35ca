package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.value;
import static io.holdfast.client.Replies.valueList;
import static io.holdfast.client.Replies.valueSet;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Commands on sets.
 *
 * @param <V> the type of the values
 */
public interface SetCommands<V> extends Runner<V> {
  /** Adds members, and returns how many are new. */
  @SuppressWarnings("unchecked") // The array is only read.
  default long sadd(String key, V... members) {
    return run(write("SADD").key(key).values(codec(), List.of(members)), Resp::asLong);
  }

  /** Removes members, and returns how many there were. */
  @SuppressWarnings("unchecked") // The array is only read.
  default long srem(String key, V... members) {
    return run(write("SREM").key(key).values(codec(), List.of(members)), Resp::asLong);
  }

  /** Returns whether a value is a member. */
  default boolean sismember(String key, V member) {
    return run(read("SISMEMBER").key(key).arg(codec().encode(member)), Replies::flag);
  }

  /** Returns every member. */
  default Set<V> smembers(String key) {
    return run(read("SMEMBERS").key(key), valueSet(codec()));
  }

  /** Returns the number of members. */
  default long scard(String key) {
    return run(read("SCARD").key(key), Resp::asLong);
  }

  /** Removes and returns a random member, or null. */
  default @Nullable V spop(String key) {
    return run(write("SPOP").key(key), value(codec()));
  }

  /** Returns up to {@code count} distinct random members. */
  default List<V> srandmember(String key, int count) {
    return run(read("SRANDMEMBER").key(key).arg(count), valueList(codec()));
  }

  /** Moves a member from one set to another, and returns whether it was there. */
  default boolean smove(String source, String destination, V member) {
    return run(
        write("SMOVE").key(source).key(destination).arg(codec().encode(member)), Replies::flag);
  }

  /** Returns the members that are in all the sets. */
  default Set<V> sinter(String... keys) {
    return run(read("SINTER").keys(List.of(keys)), valueSet(codec()));
  }

  /** Returns the members that are in any of the sets. */
  default Set<V> sunion(String... keys) {
    return run(read("SUNION").keys(List.of(keys)), valueSet(codec()));
  }

  /** Returns the members of the first set that are in none of the others. */
  default Set<V> sdiff(String... keys) {
    return run(read("SDIFF").keys(List.of(keys)), valueSet(codec()));
  }

  /** Stores the intersection of sets, and returns its size. */
  default long sinterstore(String destination, String... keys) {
    return run(write("SINTERSTORE").key(destination).keys(List.of(keys)), Resp::asLong);
  }

  /** Stores the union of sets, and returns its size. */
  default long sunionstore(String destination, String... keys) {
    return run(write("SUNIONSTORE").key(destination).keys(List.of(keys)), Resp::asLong);
  }

  /** Stores the first set less the others, and returns its size. */
  default long sdiffstore(String destination, String... keys) {
    return run(write("SDIFFSTORE").key(destination).keys(List.of(keys)), Resp::asLong);
  }
}
