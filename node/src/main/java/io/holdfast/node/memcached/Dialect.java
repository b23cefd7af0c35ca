package io.holdfast.node.memcached;

/** One of memcached's three protocols. */
enum Dialect {
  TEXT(new TextAnswers()),
  META(new MetaAnswers()),
  BINARY(new BinaryAnswers());

  @SuppressWarnings("ImmutableEnumChecker") // They have no fields.
  final Answers answers;

  Dialect(Answers answers) {
    this.answers = answers;
  }
}
