package io.holdfast.node.commands.pubsub;

/** The three kinds of subscription, and the words of each one's messages. */
enum Kind {
  CHANNEL(""),
  PATTERN("p"),
  SHARD("s");

  final String subscribe;
  final String unsubscribe;
  final String message;

  Kind(String prefix) {
    this.subscribe = prefix + "subscribe";
    this.unsubscribe = prefix + "unsubscribe";
    this.message = prefix + "message";
  }
}
