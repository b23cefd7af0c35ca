package io.holdfast.node.stats;

import io.holdfast.node.session.Entrance;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** What INFO can say. Each part of the node adds the figures that it keeps. */
public final class InfoSections {
  /** Redis's sections come first, in its order. */
  private static final List<String> ORDER =
      List.of(
          "Server",
          "Clients",
          "Memory",
          "Persistence",
          "Stats",
          "Replication",
          "CPU",
          "Modules",
          "Commandstats",
          "Errorstats",
          "Latencystats",
          "Cluster",
          "Keyspace");

  private static final Set<String> ONLY_ON_REQUEST = Set.of("Commandstats", "Latencystats");

  /** Takes one section's lines. */
  public interface Fields {
    void put(String name, Object value);

    /** Whether the reader is a client of the cluster port. */
    default boolean isForClusterPort() {
      return false;
    }
  }

  private final Map<String, List<Consumer<Fields>>> sections = new LinkedHashMap<>();
  private final Map<String, Consumer<Fields>> overrides = new HashMap<>();
  private final List<Runnable> resets = new ArrayList<>();

  public InfoSections() {
    ORDER.forEach(title -> sections.put(title, new ArrayList<>()));
  }

  /** Adds to a section. The source runs on any thread, holding no partition. */
  public synchronized void add(String title, Consumer<Fields> source) {
    sections.computeIfAbsent(title, _ -> new ArrayList<>()).add(source);
  }

  /** Replaces fields, or adds some, for clients. {@link #figures} stay this process's own. */
  public synchronized void override(String title, Consumer<Fields> source) {
    overrides.put(title, source);
  }

  /** Adds to the Stats section a count that only rises, and which {@link #resetCounters} zeroes. */
  public synchronized void count(String name, LongSupplier total) {
    AtomicLong base = new AtomicLong();
    resets.add(() -> base.set(total.getAsLong()));
    add("Stats", out -> out.put(name, total.getAsLong() - base.get()));
  }

  public synchronized void onReset(Runnable reset) {
    resets.add(reset);
  }

  /** The figures that a bare INFO shows, by name. Any thread may ask. */
  public synchronized Map<String, Object> figures() {
    Map<String, Object> figures = new HashMap<>();
    sections.forEach(
        (title, sources) -> {
          if (!ONLY_ON_REQUEST.contains(title)) {
            sources.forEach(source -> source.accept(figures::put));
          }
        });
    return figures;
  }

  public synchronized void resetCounters() {
    resets.forEach(Runnable::run);
  }

  /** Takes INFO's arguments, in lower case: titles, {@code default} or {@code all}. */
  public String render(Set<String> wanted) {
    return render(wanted, Entrance.PLAIN);
  }

  public synchronized String render(Set<String> wanted, Entrance entrance) {
    boolean all = wanted.contains("all") || wanted.contains("everything");
    boolean usual = wanted.isEmpty() || wanted.contains("default");
    StringBuilder text = new StringBuilder();
    sections.forEach(
        (title, sources) -> {
          boolean shown =
              all
                  || (usual && !ONLY_ON_REQUEST.contains(title))
                  || wanted.contains(title.toLowerCase(Locale.ROOT));
          if (shown && !sources.isEmpty()) {
            text.append(text.isEmpty() ? "# " : "\r\n# ").append(title).append("\r\n");
            Map<String, Object> values = collect(title, sources, entrance);
            for (String name : values.keySet().stream().sorted(InfoOrder.OF_NAMES).toList()) {
              String line = String.valueOf(values.get(name)).replace('\r', ' ').replace('\n', ' ');
              text.append(name).append(':').append(line).append("\r\n");
            }
          }
        });
    return text.toString();
  }

  private Map<String, Object> collect(
      String title, List<Consumer<Fields>> sources, Entrance entrance) {
    Map<String, Object> values = new LinkedHashMap<>();
    Fields fields =
        new Fields() {
          @Override
          public boolean isForClusterPort() {
            return entrance == Entrance.CLUSTER;
          }

          @Override
          public void put(String name, Object value) {
            values.put(name, value);
          }
        };
    sources.forEach(source -> source.accept(fields));
    overrides.getOrDefault(title, _ -> {}).accept(fields);
    return values;
  }
}
