package io.holdfast.node.exec;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Keys;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Prefetcher;
import io.holdfast.node.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * Requests that arrived together, parsed before any is run so that their keys can be prefetched.
 */
public final class Batch {
  private static final int MOST_REQUESTS = 64;

  /** The most that one request may {@link #keep}. */
  private static final int LONGEST_KEPT = 64 << 10;

  private final Args args = new Args();
  private final @Nullable Command[] commands = new Command[MOST_REQUESTS];
  private final int[] firstWords = new int[MOST_REQUESTS];
  private final int[] wordCounts = new int[MOST_REQUESTS];
  private final boolean[] wrapped = new boolean[MOST_REQUESTS];
  private final long[] ends = new long[MOST_REQUESTS];
  private final int[] encodedLengths = new int[MOST_REQUESTS];
  private final Prefetcher prefetcher = new Prefetcher();
  private final Buffer kept = new Buffer();
  private final long[] hashes = new long[Prefetcher.MOST_KEYS];
  private final int[] spots = new int[Prefetcher.MOST_KEYS];
  private int size;
  private int keys;

  public void clear() {
    size = 0;
    keys = 0;
    args.clear();
    kept.truncate(0);
  }

  public int size() {
    return size;
  }

  public boolean isFull() {
    return size == MOST_REQUESTS || keys == hashes.length || kept.size() > LONGEST_KEPT;
  }

  /** Starts a request, to add words to. Unless {@link #add} follows, it does not count. */
  public Args begin() {
    args.show(args.size(), 0, 0, 0);
    return args;
  }

  /** Gives an address to a word that does not lie in the input as it is. */
  public long keep(byte[] word) {
    long address = reserve(word.length);
    Mem.copyIn(word, 0, address, word.length);
    return address;
  }

  /** Returns room for such a word, for the caller to fill. */
  public long reserve(int length) {
    if (kept.isEmpty()) {
      kept.ensure(2 * LONGEST_KEPT); // All at once, so that earlier words never move.
    }
    return kept.extend(length);
  }

  /**
   * Ends the request begun last.
   *
   * @param command null if its words name none
   * @param end the address of the byte after it
   * @param encodedLength its length, if it is a RESP array that can be logged as it is; else 0
   */
  public void add(@Nullable Command command, long end, int encodedLength) {
    commands[size] = command;
    firstWords[size] = args.size() - args.count();
    wordCounts[size] = args.count();
    wrapped[size] = args.isWrapped();
    ends[size] = end;
    encodedLengths[size++] = encodedLength;
    if (command != null) {
      Keys spec = command.keys();
      Keys.Spot spot = spec.spot();
      for (int i = spec.next(args, 0); i != 0 && keys < hashes.length; i = spec.next(args, i)) {
        spots[keys] = spot == null ? 0 : spot.of(args);
        hashes[keys++] = args.hash(i);
      }
    }
  }

  public void prefetch(Store store, int db) {
    addKeysTo(prefetcher, store, db);
    prefetcher.run(store);
  }

  /** For prefetching several batches together. */
  public void addKeysTo(Prefetcher shared, Store store, int db) {
    for (int i = 0; i < keys; i++) {
      shared.add(store, db, hashes[i], spots[i]);
    }
  }

  public @Nullable Command command(int request) {
    return commands[request];
  }

  /** The words of one request, until the next is asked for. */
  public Args args(int request) {
    if (wrapped[request]) {
      args.show(firstWords[request] - 2, wordCounts[request] + 2, 0, 0);
      args.unwrap();
    } else {
      int length = encodedLengths[request];
      args.show(firstWords[request], wordCounts[request], ends[request] - length, length);
    }
    return args;
  }

  /** The address of the byte after a request. */
  public long end(int request) {
    return ends[request];
  }

  public void close() {
    kept.close();
  }
}
