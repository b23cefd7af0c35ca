package io.holdfast.node.snapshot;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.command.Reply;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.store.StringRun;
import io.holdfast.node.value.Recipe;
import io.holdfast.node.value.types.ValueTypes;

/**
 * Writes a key as the commands that make it again: those that its type gives, a part at a time, and
 * last {@code HF.ATTR key expiry flags token} if it has any of those. Snapshots therefore do not
 * depend on how a release lays values out in memory. Short strings mostly go many at once, as
 * {@code HF.STRINGS run}.
 */
public final class ValueEncoder implements Recipe {
  public static final String ATTRIBUTES = "HF.ATTR";

  public static final String STRINGS = "HF.STRINGS";

  private static final byte[] STRINGS_WORD = STRINGS.getBytes(US_ASCII);
  private static final long NO_COMMAND = -1;

  private final ValueTypes types = new ValueTypes();
  private final Reply out;
  private long key;
  private int keyLength;
  private long partStart;

  /** Of a command whose words are still to be counted. */
  private long commandStart = NO_COMMAND;

  private int words;

  public ValueEncoder(Reply out) {
    this.out = out;
  }

  /** Returns the cursor of the next part, or {@link Snapshot#DONE}. */
  public long encode(Entry entry, long cursor) {
    key = entry.keyAddress();
    keyLength = entry.keyLength();
    partStart = out.mark();
    commandStart = NO_COMMAND;
    long next = types.of(entry).rebuild(entry, cursor, this);
    endCommand();
    if (next == Snapshot.DONE
        && (entry.expiry() != Entry.NEVER || entry.flags() != 0 || entry.token() != 0)) {
      command(ATTRIBUTES, 3);
      number(entry.expiry());
      number(entry.flags());
      number(entry.token());
    }
    return next;
  }

  static void encode(StringRun strings, Reply out) {
    out.array(2);
    out.bulk(STRINGS_WORD);
    strings.writeTo(out.bulkOfLength(strings.bytes()));
  }

  @Override
  public void command(String name) {
    endCommand();
    commandStart = out.mark();
    words = 0;
    out.bulk(name);
    out.bulk(key, keyLength);
  }

  @Override
  public void command(String name, int moreWords) {
    endCommand();
    out.array(2L + moreWords);
    out.bulk(name);
    out.bulk(key, keyLength);
  }

  @Override
  public void word(String text) {
    words++;
    out.bulk(text);
  }

  @Override
  public void bytes(long address, int length) {
    words++;
    out.bulk(address, length);
  }

  @Override
  public void number(long value) {
    words++;
    out.bulkLong(value);
  }

  @Override
  public void score(double value) {
    words++;
    out.real(value);
  }

  @Override
  public void endElement() {}

  @Override
  public boolean isFull() {
    return out.mark() - partStart >= PART_BYTES;
  }

  private void endCommand() {
    if (commandStart == NO_COMMAND) {
      return;
    }
    if (words == 0) {
      out.buffer().truncate(commandStart);
    } else {
      out.arrayAt(commandStart, 2L + words);
    }
    commandStart = NO_COMMAND;
  }
}
