package io.holdfast.node.command;

/** What the dispatcher must know of a command. The first group are Redis's, as COMMAND shows. */
public enum Flag {
  /** May change keys: a replica refuses it, and it is logged if it did. */
  WRITE,
  READONLY,
  /** May need memory: room is made first, or it is refused. */
  DENYOOM,
  ADMIN,
  PUBSUB,
  NOSCRIPT,
  BLOCKING,
  FAST,
  NO_AUTH,
  NO_MULTI,
  /** Runs even while a script has been busy for too long. */
  ALLOW_BUSY,
  /** Is no write, yet on a master may add to the log: PUBLISH, EVAL, EXEC. */
  MAY_REPLICATE,

  /** Is as cheap as a FAST command, though Redis does not call it one: see Command.isQuick. */
  QUICK,
  /** Is in the ACL category of that name, as every ADMIN command is. */
  DANGEROUS,
  /** Any user who has logged in may run it, whatever the rules say. */
  UNRESTRICTED,
  /** Locks every partition, and its reply waits for the whole log. */
  WHOLE_STORE,
  /** Treats each key by itself, so with several shards it may be run in parts. */
  SPLITS,
  /** Concerns the whole cluster: every shard runs it, and the replies {@link Merge}. */
  EVERY_SHARD,
  /** Reports on the node's data, so a proxy, which has none, asks the masters first: INFO. */
  DESCRIBES_DATA,
  /** Has no key, yet the target of a slot move needs it too: a script, a delayed flush. */
  FOLLOWS_SLOTS,
  /** Is the record of a write's reply, which a slot move sends on once it has committed. */
  REPLY_RECORD,
  /** Is logged as the commands that it ran, so it is never replayed: EVAL. */
  RUNS_SCRIPT,
  /** Changes what later commands on its connection mean, though a script may call it: SELECT. */
  CHANGES_CONNECTION,
  /** Ends subscriptions, which needs no right to the channels. */
  UNSUBSCRIBES,
  /** Its channels are patterns. */
  BY_PATTERN,
  /** Ends the session's watches. */
  UNWATCHES,
  /** May be sent by a RESP2 client that has subscriptions. */
  WHILE_SUBSCRIBED,
  /** Runs at once inside MULTI. */
  NOT_QUEUED,
  /** Runs the session's queued commands, and so takes their locks. */
  RUNS_QUEUE,
  /** Stands before another command, and is stripped by the parser: see {@code ExactlyOnce}. */
  WRAPPER,
  /** Runs even if no room can be made for it, and says so itself, in its own protocol's words. */
  REPORTS_OOM,
  /**
   * Keeps its options in binary in word 2, and leaves unused words empty. Neither is shown to
   * people.
   */
  BINARY_OPTIONS,
  /** Is a write only in passing, as a read that hands out a CAS token is: it may be sent twice. */
  REPEATABLE,
  /** Sees the placeholder of a fill lease, which to other commands is a missing key. */
  SEES_PLACEHOLDERS,
  /** Comes only from the log, a snapshot or a front end itself. A client cannot name it. */
  INTERNAL;

  /** Whether Redis has this flag. */
  public boolean isStandard() {
    return compareTo(MAY_REPLICATE) <= 0;
  }

  long bit() {
    return 1L << ordinal();
  }
}
