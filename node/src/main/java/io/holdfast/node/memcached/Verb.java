package io.holdfast.node.memcached;

import io.holdfast.node.memory.Mem;
import java.util.Locale;

/** The first words of the text and meta protocols, most used first, and how long a line may be. */
enum Verb {
  GET(2, Line.MOST_WORDS),
  SET(5, 6),
  MG(1, Line.MOST_WORDS),
  MS(1, Line.MOST_WORDS),
  GETS(2, Line.MOST_WORDS),
  DELETE(2, 4),
  ADD(5, 6),
  INCR(3, 4),
  DECR(3, 4),
  CAS(6, 7),
  MN(1, Line.MOST_WORDS),
  MD(1, Line.MOST_WORDS),
  MA(1, Line.MOST_WORDS),
  TOUCH(3, 4),
  GAT(2, Line.MOST_WORDS),
  GATS(2, Line.MOST_WORDS),
  REPLACE(5, 6),
  APPEND(5, 6),
  PREPEND(5, 6),
  ME(1, Line.MOST_WORDS),
  VERSION(1, Line.MOST_WORDS),
  STATS(1, Line.MOST_WORDS),
  FLUSH_ALL(1, 3),
  VERBOSITY(2, 3),
  CACHE_MEMLIMIT(2, 3),
  LRU_CRAWLER(3, 3),
  QUIT(1, Line.MOST_WORDS),
  UNKNOWN(1, Line.MOST_WORDS);

  private static final Verb[] ALL = values();

  private final String text = name().toLowerCase(Locale.ROOT);
  private final long prefix = Line.pack(text.substring(0, Math.min(Long.BYTES, text.length())));
  private final int fewestWords;
  private final int mostWords;

  Verb(int fewestWords, int mostWords) {
    this.fewestWords = fewestWords;
    this.mostWords = mostWords;
  }

  /** To memcached, a command with too few or too many words is as good as unknown. */
  static Verb of(Line line) {
    int length = line.count() == 0 ? 0 : line.length(0);
    long prefix = length == 0 ? 0 : Mem.getPartialLong(line.start(0), Math.min(Long.BYTES, length));
    for (Verb verb : ALL) {
      if (verb.prefix == prefix
          && verb.text.length() == length
          && (length <= Long.BYTES || verb.text.equals(line.text(0)))) {
        return line.count() >= verb.fewestWords && line.count() <= verb.mostWords ? verb : UNKNOWN;
      }
    }
    return UNKNOWN;
  }
}
