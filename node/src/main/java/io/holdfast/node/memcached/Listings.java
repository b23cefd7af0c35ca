package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.exec.Call;
import io.holdfast.node.store.Entry;
import java.net.URLEncoder;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code stats cachedump} and {@code lru_crawler metadump}, which list keys.
 *
 * <p>A slab class is named by its chunk size. But libmemcached does not ask which classes there
 * are: it tries the numbers below 64. So class 1, which is no size, stands for all the others.
 */
final class Listings {
  private static final int LARGE_ITEMS = 1;
  private static final int CLASSES_TRIED = 64;

  /** As in memcached. */
  private static final long LONGEST_CACHEDUMP = 2 << 20;

  private final Call call;
  private final long start;
  private long lines;

  private Listings(Call call) {
    this.call = call;
    this.start = call.reply().mark();
  }

  /** The request's flags are the class, and its delta is the most keys to list, or 0 for all. */
  static void cachedump(Call call, Exchange exchange) {
    int wanted = exchange.request.flags();
    long limit = exchange.request.delta();
    Listings listing = new Listings(call);
    if (wanted == LARGE_ITEMS
        || call.engine().store().slabUsage().stream().anyMatch(use -> use.chunkSize() == wanted)) {
      listing.list(
          size -> isInClass(size, wanted),
          Listings::item,
          limit == 0 ? Long.MAX_VALUE : limit,
          LONGEST_CACHEDUMP);
    }
    listing.write("END\r\n");
  }

  /** The request's key is {@code all}, {@code hash}, or classes with commas between them. */
  static void metadump(Call call, Exchange exchange) {
    String classes = call.args().text(Request.KEY_WORD);
    Listings listing = new Listings(call);
    LongPredicate wanted;
    if (classes.equals("all") || classes.equals("hash")) {
      wanted = _ -> true;
    } else if (classes.length() <= Request.LONGEST_KEY && classes.matches("\\d{1,9}(,\\d{1,9})*")) {
      Set<Integer> numbers =
          Stream.of(classes.split(",")).map(Integer::valueOf).collect(Collectors.toSet());
      wanted = size -> numbers.stream().anyMatch(number -> isInClass(size, number));
    } else {
      listing.write("BADCLASS invalid class id\r\n");
      return;
    }
    listing.list(wanted, Listings::metadata, Long.MAX_VALUE, Long.MAX_VALUE);
    listing.write("END\r\n");
  }

  private static boolean isInClass(long size, int number) {
    return number == LARGE_ITEMS ? size >= CLASSES_TRIED : size == number;
  }

  private void list(
      LongPredicate sizes, Function<Entry, @Nullable String> line, long mostLines, long mostBytes) {
    long cursor = 0;
    do {
      cursor =
          call.keyspace()
              .databases()
              .scan(
                  0,
                  cursor,
                  entry -> {
                    if (lines < mostLines && Items.exists(entry) && sizes.test(entry.bytes())) {
                      write(line.apply(entry));
                    }
                  });
      call.step();
    } while (cursor != 0 && lines < mostLines && call.reply().mark() - start < mostBytes);
  }

  private void write(@Nullable String line) {
    if (line != null) {
      call.reply().expect(line.length());
      Exchange.out(call).append(line.getBytes(ISO_8859_1));
      lines++;
    }
  }

  /** Null for a key that the text protocol cannot spell, which a RESP client may have written. */
  private static @Nullable String item(Entry entry) {
    String key = new String(entry.keyBytes(), ISO_8859_1);
    if (key.isEmpty()
        || key.length() > Request.LONGEST_KEY
        || key.chars().anyMatch(c -> c <= ' ')) {
      return null;
    }
    return "ITEM " + key + " [" + entry.valueLength() + " b; " + expiry(entry, 0) + " s]\r\n";
  }

  private static String metadata(Entry entry) {
    String key = URLEncoder.encode(new String(entry.keyBytes(), ISO_8859_1), ISO_8859_1);
    return ("key=" + key.replace("+", "%20"))
        + (" exp=" + expiry(entry, -1))
        + (" la=" + (entry.now() - entry.idleMillis()) / 1000)
        + (" cas=" + Tokens.of(entry))
        + (" fetch=" + (entry.frequency() > 0 ? "yes" : "no"))
        + (" cls=" + entry.bytes())
        + (" size=" + entry.bytes())
        + (" flags=" + Integer.toUnsignedString(entry.flags()))
        + "\n";
  }

  private static long expiry(Entry entry, long never) {
    return entry.expiry() == Entry.NEVER ? never : entry.expiry() / 1000;
  }
}
