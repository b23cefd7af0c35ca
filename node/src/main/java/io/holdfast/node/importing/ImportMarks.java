package io.holdfast.node.importing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.store.Store;
import io.holdfast.node.text.RespWriter;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * How far each import has come, in words that only its importer understands. A mark is logged with
 * the changes that it covers, so it is true after any failover or restart.
 *
 * <p>No key expires while there is a mark, since a change that is still on its way may extend the
 * key's life. A mark that is not renewed lapses. Every method needs every partition held.
 */
final class ImportMarks implements ReplicatedState {
  /** The log's command: {@code HF.IMPORTED name text writtenAt}. An empty text removes the mark. */
  static final String RECORD = "hf.imported";

  private static final long LIFETIME_MILLIS = TimeUnit.MINUTES.toMillis(10);
  private static final int MOST_BYTES = 16 << 20;

  private record Mark(String text, long writtenAt) {
    long lapsesAt() {
      return writtenAt + LIFETIME_MILLIS;
    }
  }

  private final Store store;
  private final Map<String, Mark> marks = new TreeMap<>();

  ImportMarks(Store store) {
    this.store = store;
  }

  /** The text of each mark that has not lapsed, by name. */
  Map<String, String> at(long now) {
    Map<String, String> texts = new TreeMap<>();
    marks.forEach(
        (name, mark) -> {
          if (now < mark.lapsesAt()) {
            texts.put(name, mark.text());
          }
        });
    return texts;
  }

  void checkRoom(String name, String text, long now) {
    Map<String, String> texts = at(now);
    texts.put(name, text);
    if (texts.entrySet().stream().mapToLong(e -> e.getKey().length() + e.getValue().length()).sum()
        > MOST_BYTES) {
      throw CommandException.error("the marks of imports may take " + MOST_BYTES + " bytes");
    }
  }

  void put(String name, String text, long now) {
    marks.values().removeIf(mark -> now >= mark.lapsesAt());
    if (text.isEmpty()) {
      marks.remove(name);
    } else {
      marks.put(name, new Mark(text, now));
    }
    store.holdExpiryUntil(marks.values().stream().mapToLong(Mark::lapsesAt).max().orElse(0));
  }

  /** Writes the four words of a record. */
  static void writeWords(RespWriter out, String name, String text, long now) {
    out.bulk(RECORD);
    out.bulk(name.getBytes(ISO_8859_1));
    out.bulk(text.getBytes(ISO_8859_1));
    out.bulkLong(now);
  }

  @Override
  public void writeTo(RespWriter out) {
    marks.forEach(
        (name, mark) -> {
          out.array(4);
          writeWords(out, name, mark.text(), mark.writtenAt());
        });
  }

  /** The target's own marks may be later. */
  @Override
  public boolean followsSlots() {
    return false;
  }

  @Override
  public void clear() {
    marks.clear();
    store.holdExpiryUntil(0);
  }
}
