package io.holdfast.node.rdb;

/** Receives a whole file: its function libraries, and each key followed by its value. */
public interface RdbVisitor extends ValueVisitor {
  /** A fact about the server that wrote the file, such as {@code repl-stream-db}. */
  default void aux(Slice name, Slice value) {}

  /** A library's source, as {@code FUNCTION LOAD} takes it. */
  void function(Slice source);

  /**
   * Announces the next value. From a reader, the key stays valid until that value's {@link #end}. A
   * file may hold an empty collection, which stands for no key.
   *
   * @param expiresAt when the key expires, or {@link #NONE}
   * @param idleSeconds how long it had gone unused, or {@link #NONE}
   * @param frequency its LFU counter, from 0 to 255, or {@link #NONE}
   */
  void key(int database, Slice key, long expiresAt, long idleSeconds, long frequency);
}
