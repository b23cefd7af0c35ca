package io.holdfast.sentinel.group;

import io.holdfast.protocol.link.ClusterSecret;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a sentinel's directory says about it, besides the Raft log.
 *
 * @param start see {@link Contact#start}
 * @param charter null while it is blank
 * @param votingSince the log index from which it is known to have been a voter; null until then
 * @param hasLog its Raft storage was made, so finding none means that its votes are forgotten
 * @param contacts where the voters were last
 */
record Identity(
    String id,
    long start,
    @Nullable Charter charter,
    @Nullable Long votingSince,
    boolean hasLog,
    List<Contact> contacts) {

  /** Forty hex digits, like the run id that clients know from Redis Sentinel. */
  static Identity blank(List<Contact> contacts) {
    String id = HexFormat.of().formatHex(ClusterSecret.nonce(), 0, 20);
    return new Identity(id, 0, null, null, false, contacts);
  }

  Identity restarted(long nowMillis) {
    return new Identity(id, Math.max(start + 1, nowMillis), charter, votingSince, hasLog, contacts);
  }

  Identity in(Charter group) {
    return new Identity(id, start, group, votingSince, hasLog, contacts);
  }

  Identity withLog() {
    return new Identity(id, start, charter, votingSince, true, contacts);
  }

  Identity votingSince(long index) {
    return new Identity(id, start, charter, index, hasLog, contacts);
  }

  Identity knowing(List<Contact> voters) {
    return new Identity(id, start, charter, votingSince, hasLog, voters);
  }
}
