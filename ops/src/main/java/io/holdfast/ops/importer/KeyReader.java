package io.holdfast.ops.importer;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.store.Store;
import io.holdfast.ops.admin.Info;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads one server's keys as a client, a page at a time. */
record KeyReader(ServerConnection server) implements AutoCloseable {
  private static final int PAGE_KEYS = 1000;
  private static final long PAGE_BYTES = 4 << 20;

  /**
   * A key as it was at one moment.
   *
   * @param payload the reply to DUMP: bytes, nil or an error
   * @param expiresAt on this host's clock, or -1
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Dump(byte[] key, Resp payload, long expiresAt) {}

  /** A Holdfast node's INFO covers its own shard alone, so the usual databases are also asked. */
  SortedSet<Integer> databases() {
    SortedSet<Integer> found = new TreeSet<>(Info.of(server).keysByDatabase().keySet());
    for (int database = 0; database < Store.DATABASES && select(database); database++) {
      if (server.call("DBSIZE").asLong() > 0) {
        found.add(database);
      }
    }
    return found;
  }

  /** Returns false if the server has no such database. */
  boolean select(int database) {
    return !(server.tryCall("SELECT", database) instanceof Resp.Err) || database == 0;
  }

  /** Shows every key of the selected database, some perhaps twice. */
  void scan(Consumer<List<byte[]>> pages) {
    String cursor = "0";
    do {
      List<Resp> page = server.call("SCAN", cursor, "COUNT", PAGE_KEYS).asList();
      cursor = page.get(0).asText();
      pages.accept(page.get(1).asList().stream().map(Resp::asBytes).toList());
    } while (!cursor.equals("0"));
  }

  /** The same keys, in pages whose values fit in memory together. */
  List<List<byte[]>> paginate(List<byte[]> keys) {
    List<List<byte[]>> pages = new ArrayList<>();
    Iterator<Resp> sizes = askOf(keys, key -> List.of("MEMORY", "USAGE", key)).iterator();
    long bytes = PAGE_BYTES;
    for (byte[] key : keys) {
      long size = sizes.next() instanceof Resp.Int(long known) ? known : PAGE_BYTES / 16;
      bytes += size;
      if (bytes > PAGE_BYTES || pages.isEmpty()) {
        pages.add(new ArrayList<>());
        bytes = size;
      }
      pages.getLast().add(key);
    }
    return pages;
  }

  List<Dump> dump(List<byte[]> keys) {
    List<List<Object>> questions = new ArrayList<>();
    for (byte[] key : keys) {
      questions.add(List.of("DUMP", key));
      questions.add(List.of("PTTL", key));
    }
    long askedAt = System.currentTimeMillis();
    Iterator<Resp> answers = server.pipeline(questions).iterator();
    List<Dump> dumps = new ArrayList<>();
    for (byte[] key : keys) {
      Resp payload = answers.next();
      Resp ttl = answers.next();
      long millis = ttl instanceof Resp.Int(long left) ? left : -1;
      Resp value = ttl instanceof Resp.Err ? ttl : millis == -2 ? Resp.Nil.BULK : payload;
      dumps.add(new Dump(key, value, millis < 0 ? -1 : askedAt + millis));
    }
    return dumps;
  }

  /** Those of the keys that the server says it lacks. */
  List<byte[]> missing(List<byte[]> keys) {
    Iterator<Resp> counts = askOf(keys, key -> List.of("EXISTS", key)).iterator();
    List<byte[]> missing = new ArrayList<>();
    for (byte[] key : keys) {
      if (counts.next() instanceof Resp.Int(long count) && count == 0) {
        missing.add(key);
      }
    }
    return missing;
  }

  private List<Resp> askOf(List<byte[]> keys, Function<byte[], List<Object>> question) {
    return server.pipeline(keys.stream().map(question).toList());
  }

  @Override
  public void close() {
    server.close();
  }
}
