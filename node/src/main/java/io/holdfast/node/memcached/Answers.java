package io.holdfast.node.memcached;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.store.Entry;

/** Words replies in one protocol, and leaves out those that a quiet request does not want. */
interface Answers {
  /** {@code token} is that of the item just stored, if the request asked for it; else 0. */
  void status(Buffer out, Request request, Status status, long token);

  /** A read found this item. */
  void item(Buffer out, Request request, Entry entry, Sighting sighting);

  /** The item has been counted up or down, and now holds this number. */
  void number(Buffer out, Request request, Entry entry, Sighting sighting, long number);

  /** The node could not serve the request, for a reason that memcached has no words for. */
  void failure(Buffer out, Request request, String reason);
}
