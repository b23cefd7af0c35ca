package io.holdfast.benchmarks.report;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * One comparison, with Holdfast's figure first.
 *
 * @param ratio how many times better that is than the best of the rest; NaN if there are none
 * @param target the ratio that the project aims for
 */
public record Row(String name, List<Figure> figures, double ratio, double target) {
  boolean isLost() {
    return ratio < 1;
  }

  public boolean missesTarget() {
    return ratio < target;
  }

  public String markdown() {
    String cells = figures.stream().map(Figure::text).collect(Collectors.joining(" | "));
    String outcome = isLost() ? "**" + ratioText() + " lost**" : ratioText();
    return "| %s | %s | %s |".formatted(name, cells, outcome);
  }

  String ratioText() {
    return Double.isFinite(ratio) ? String.format(Locale.ROOT, "%.2f×", ratio) : "";
  }
}
