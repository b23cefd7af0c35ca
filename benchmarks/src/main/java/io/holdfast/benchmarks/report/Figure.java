package io.holdfast.benchmarks.report;

import java.util.Locale;

/**
 * One cell of a table.
 *
 * @param cpuMicros the processor time for each operation, or NaN if the row has no operations
 * @param waited whether the server was often idle, so that something else set the pace
 */
public record Figure(double value, double cpuMicros, boolean waited) {
  public static Figure of(double value) {
    return new Figure(value, Double.NaN, false);
  }

  /** The seconds since a reading of {@link System#nanoTime}. */
  public static Figure secondsSince(long nanos) {
    return of((System.nanoTime() - nanos) / 1e9);
  }

  String text() {
    String cost = Double.isNaN(cpuMicros) ? "" : " (" + rounded(cpuMicros) + ")";
    return rounded(value) + cost + (waited ? " †" : "");
  }

  private static String rounded(double number) {
    String format = number < 0.1 ? "%.3f" : number < 10 ? "%.2f" : number < 100 ? "%.1f" : "%,.0f";
    return String.format(Locale.ROOT, format, number);
  }
}
