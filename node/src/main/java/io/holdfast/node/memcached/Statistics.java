package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Slabs;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.node.store.Store;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLongArray;

/** {@code stats}: this node's figures, under memcached's names. */
final class Statistics {
  /** The release whose protocols these are. Clients compare it to choose their commands. */
  static final String VERSION = "1.6.18";

  private final Engine engine;
  private final int threads;
  private final Map<String, Object> settings;
  private final long startedAt;
  private final List<Exchange> exchanges = new CopyOnWriteArrayList<>();
  private final AtomicLongArray atReset = new AtomicLongArray(Counter.values().length);

  /** {@code settings} are those that only the port knows. */
  Statistics(Engine engine, int threads, Map<String, Object> settings) {
    this.engine = engine;
    this.threads = threads;
    this.settings = settings;
    this.startedAt = engine.clock().millis();
  }

  /** Makes one thread's exchange, whose counts will be reported. */
  Exchange newExchange() {
    Exchange exchange = new Exchange();
    exchanges.add(exchange);
    return exchange;
  }

  void report(Call call, Exchange exchange) {
    Request request = exchange.request;
    Buffer out = Exchange.out(call);
    Map<String, Object> figures = new LinkedHashMap<>();
    String last = "END";
    switch (call.args().excerpt(Request.KEY_WORD)) {
      case "" -> general(figures, call.now());
      case "settings" -> settings(figures);
      case "slabs" -> slabs(figures);
      case "items" -> items(figures);
      case "reset" -> {
        reset();
        last = "RESET";
      }
      default -> {
        exchange.answer(call, Status.UNKNOWN_STATISTICS);
        return;
      }
    }
    if (request.dialect() == Dialect.BINARY) {
      figures.forEach((name, value) -> BinaryAnswers.text(out, request, name, value.toString()));
      BinaryAnswers.text(out, request, "", "");
    } else {
      figures.forEach((name, value) -> line(out, "STAT " + name + " " + value));
      line(out, last);
    }
  }

  private void general(Map<String, Object> figures, long now) {
    Store store = engine.store();
    figures.put("pid", ProcessHandle.current().pid());
    figures.put("uptime", (now - startedAt) / 1000);
    figures.put("time", now / 1000);
    figures.put("version", VERSION);
    figures.put("pointer_size", Long.SIZE);
    figures.put("max_connections", maxClients());
    figures.put("curr_connections", engine.sessions().all().size());
    figures.put("total_connections", engine.sessions().ever());
    figures.put("cmd_get", count(Counter.GET_HITS) + count(Counter.GET_MISSES));
    figures.put("cmd_touch", count(Counter.TOUCH_HITS) + count(Counter.TOUCH_MISSES));
    for (Counter counter : Counter.values()) {
      figures.put(counter.name().toLowerCase(Locale.ROOT), count(counter));
    }
    figures.put("limit_maxbytes", store.pool().limit());
    figures.put("threads", threads);
    figures.put("hash_bytes", store.indexBytes());
    figures.put("bytes", store.bytesInChunks());
    figures.put("curr_items", store.size(0));
    figures.put("evictions", engine.executors().total(Executor::evictedKeys));
    figures.put("reclaimed", engine.executors().total(Executor::expiredKeys));
  }

  private void settings(Map<String, Object> figures) {
    Store store = engine.store();
    figures.put("maxbytes", store.pool().limit());
    figures.put("maxconns", maxClients());
    figures.putAll(settings);
    figures.put("udpport", 0);
    figures.put("evictions", store.policy() == EvictionPolicy.NOEVICTION ? "off" : "on");
    figures.put("num_threads", threads);
    figures.put("cas_enabled", "yes");
    figures.put("binding_protocol", "auto-negotiate");
    figures.put("item_size_max", Math.min(Store.LONGEST_STRING, store.largestWrite()));
    figures.put("flush_enabled", "yes");
  }

  private void slabs(Map<String, Object> figures) {
    List<Slabs.Usage> classes = classes();
    for (Slabs.Usage usage : classes) {
      String prefix = usage.chunkSize() + ":";
      figures.put(prefix + "chunk_size", usage.chunkSize());
      figures.put(prefix + "total_pages", usage.spans());
      figures.put(prefix + "total_chunks", usage.usedChunks() + usage.freeChunks());
      figures.put(prefix + "used_chunks", usage.usedChunks());
      figures.put(prefix + "free_chunks", usage.freeChunks());
    }
    figures.put("active_slabs", classes.size());
    figures.put("total_malloced", engine.store().pool().used());
  }

  private void items(Map<String, Object> figures) {
    for (Slabs.Usage usage : classes()) {
      if (usage.usedChunks() > 0) {
        figures.put("items:" + usage.chunkSize() + ":number", usage.usedChunks());
      }
    }
  }

  /** Each size class in use, over all partitions. */
  private List<Slabs.Usage> classes() {
    Map<Integer, Slabs.Usage> bySize = new TreeMap<>();
    for (Slabs.Usage usage : engine.store().slabUsage()) {
      bySize.merge(usage.chunkSize(), usage, Statistics::sum);
    }
    return List.copyOf(bySize.values());
  }

  private static Slabs.Usage sum(Slabs.Usage a, Slabs.Usage b) {
    return new Slabs.Usage(
        a.chunkSize(),
        a.spans() + b.spans(),
        a.usedChunks() + b.usedChunks(),
        a.freeChunks() + b.freeChunks());
  }

  private void reset() {
    for (Counter counter : Counter.values()) {
      atReset.addAndGet(counter.ordinal(), count(counter));
    }
  }

  private long count(Counter counter) {
    long total = exchanges.stream().mapToLong(exchange -> exchange.counted(counter)).sum();
    return total - atReset.get(counter.ordinal());
  }

  private static void line(Buffer out, String text) {
    out.append((text + "\r\n").getBytes(ISO_8859_1));
  }

  private String maxClients() {
    return engine.parameters().named("maxclients").orElseThrow().getter().get();
  }
}
