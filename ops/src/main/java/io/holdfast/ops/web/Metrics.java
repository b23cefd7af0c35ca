package io.holdfast.ops.web;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;

/**
 * One scrape. The servers keep plain counters of their own, so the Prometheus client only checks
 * and formats them. Labels are given as a name, a value, a name, a value.
 */
public final class Metrics {
  private final Map<String, MetricSnapshot.Builder<?>> families = new HashMap<>();

  /** A name that ends in {@code _total} is a counter's, and any other a gauge's. */
  void add(String name, String help, double value, String... labels) {
    Labels tags = Labels.of(labels);
    switch (families.computeIfAbsent(name, _ -> family(name).help(help))) {
      case CounterSnapshot.Builder counter ->
          counter.dataPoint(CounterDataPointSnapshot.builder().labels(tags).value(value).build());
      case GaugeSnapshot.Builder gauge ->
          gauge.dataPoint(GaugeDataPointSnapshot.builder().labels(tags).value(value).build());
      default -> throw new IllegalArgumentException(name + " is a histogram");
    }
  }

  void flag(String name, String help, boolean value, String... labels) {
    add(name, help, value ? 1 : 0, labels);
  }

  /** The last bound is infinite, and counts are not cumulative. */
  void histogram(String name, String help, double[] bounds, long[] counts, double sum) {
    HistogramDataPointSnapshot point =
        HistogramDataPointSnapshot.builder()
            .classicHistogramBuckets(ClassicHistogramBuckets.of(bounds, counts))
            .sum(sum)
            .build();
    families.put(name, HistogramSnapshot.builder().name(name).help(help).dataPoint(point));
  }

  void addProcess() {
    ProcessHandle.current()
        .info()
        .totalCpuDuration()
        .ifPresent(cpu -> add("process_cpu_seconds_total", "CPU time.", cpu.toMillis() / 1e3));
    double started = ManagementFactory.getRuntimeMXBean().getStartTime() / 1e3;
    add("process_start_time_seconds", "When the process started.", started);
    Runtime jvm = Runtime.getRuntime();
    add("holdfast_heap_bytes", "Java heap in use.", (double) jvm.totalMemory() - jvm.freeMemory());
    long collecting =
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .mapToLong(GarbageCollectorMXBean::getCollectionTime)
            .filter(millis -> millis > 0)
            .sum();
    add("holdfast_gc_seconds_total", "Time spent collecting garbage.", collecting / 1e3);
  }

  Page page() {
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    families.values().forEach(family -> all.metricSnapshot(family.build()));
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(text, all.build());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Page.of(PrometheusTextFormatWriter.CONTENT_TYPE, text.toByteArray());
  }

  private static MetricSnapshot.Builder<?> family(String name) {
    return name.endsWith("_total")
        ? CounterSnapshot.builder().name(name.replaceFirst("_total$", ""))
        : GaugeSnapshot.builder().name(name);
  }
}
