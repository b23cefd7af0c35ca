package io.holdfast.node.commands.admin;

import io.holdfast.node.memory.PagePool;
import io.holdfast.node.memory.ProcessMemory;
import io.holdfast.node.stats.InfoSections;
import io.holdfast.node.store.Store;
import java.util.Locale;
import java.util.function.ToLongFunction;

/** The bytes that one node's data take, or several nodes', and the fields of INFO that follow. */
public record MemoryFigures(long used, long peak, long resident, long index, long limit) {
  private static final String UNITS = "BKMGT";

  static MemoryFigures of(Store store) {
    PagePool pool = store.pool();
    long used = pool.used();
    long resident = ProcessMemory.resident().orElse(pool.resident());
    return new MemoryFigures(used, pool.peak(), resident, store.indexBytes(), pool.limit());
  }

  /** Reads back what {@link #describe} gave. */
  public static MemoryFigures from(ToLongFunction<String> field) {
    return new MemoryFigures(
        field.applyAsLong("used_memory"),
        field.applyAsLong("used_memory_peak"),
        field.applyAsLong("used_memory_rss"),
        field.applyAsLong("used_memory_index"),
        field.applyAsLong("maxmemory"));
  }

  long dataset() {
    return Math.max(0, used - index);
  }

  public void describe(InfoSections.Fields out) {
    bytes(out, "used_memory", used);
    bytes(out, "used_memory_rss", resident);
    bytes(out, "used_memory_peak", peak);
    out.put("used_memory_peak_perc", ratio(100 * used, peak) + "%");
    out.put("used_memory_overhead", index);
    out.put("used_memory_dataset", dataset());
    out.put("used_memory_dataset_perc", ratio(100 * dataset(), used) + "%");
    bytes(out, "maxmemory", limit);
    out.put("mem_fragmentation_ratio", ratio(resident, used));
    out.put("mem_fragmentation_bytes", resident - used);
    out.put("used_memory_index", index);
  }

  static void bytes(InfoSections.Fields out, String name, long bytes) {
    int unit = Math.clamp((63 - Long.numberOfLeadingZeros(bytes)) / 10, 0, UNITS.length() - 1);
    out.put(name, bytes);
    out.put(
        name + "_human",
        unit == 0 ? bytes + "B" : ratio(bytes, 1L << (10 * unit)) + UNITS.charAt(unit));
  }

  private static String ratio(long part, long whole) {
    return String.format(Locale.ROOT, "%.2f", whole == 0 ? 0 : (double) part / whole);
  }
}
