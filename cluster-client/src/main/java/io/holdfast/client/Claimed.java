package io.holdfast.client;

import java.util.List;

/**
 * One step of {@code XAUTOCLAIM}.
 *
 * @param <E> an entry, or its id
 * @param cursor where the next step starts; {@link #START} once every pending entry has been seen
 * @param entries what was taken over
 * @param deletedIds the pending entries that were dropped because the stream lacks them
 */
public record Claimed<E>(String cursor, List<E> entries, List<String> deletedIds) {
  /** The cursor of the first step. */
  public static final String START = "0-0";
}
