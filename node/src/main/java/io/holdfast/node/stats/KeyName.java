package io.holdfast.node.stats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Args;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;

/**
 * A key in a report, in bounded memory.
 *
 * @param start its first bytes, as Latin-1
 * @param hash tells long keys apart
 */
public record KeyName(int db, String start, int length, long hash) {
  public static final int LONGEST = 256;

  public static KeyName of(int db, Args args, int word) {
    return new KeyName(db, args.text(word, LONGEST), args.length(word), args.hash(word));
  }

  public static KeyName of(Entry entry) {
    byte[] start = Mem.toBytes(entry.keyAddress(), Math.min(LONGEST, entry.keyLength()));
    return new KeyName(entry.db(), new String(start, ISO_8859_1), entry.keyLength(), entry.hash());
  }

  // Written out, since a record's own are linked at their first call, which would stall a worker.
  @Override
  public boolean equals(Object other) {
    return other instanceof KeyName key && hash == key.hash && db == key.db;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(hash) + db;
  }
}
