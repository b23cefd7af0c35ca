package io.holdfast.node.value;

import io.holdfast.node.store.Entry;
import io.holdfast.node.text.RespWriter;

/** A type whose elements may expire one by one. It keeps {@link Entry#elementExpiry} up to date. */
public interface ExpiringType extends ValueType {
  /**
   * Removes some of the elements that are due, in a short step, and sets the entry's element expiry
   * anew. It is called on a master for as long as that time is past.
   *
   * @param log gets one command that makes the same change, unless nothing was removed
   * @return how many elements were removed
   */
  int expire(Entry entry, RespWriter log);

  /** The keyspace notification for such a removal. */
  String expiryEvent();
}
