package io.holdfast.node.value.zset;

import io.holdfast.node.value.OneKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A row of the model that sorted sets are tested against, and the values that are drawn for it. */
record Scored(String member, double score) {
  static final Comparator<Scored> ORDER =
      Comparator.comparingDouble(Scored::score).thenComparing(Scored::member);

  static List<Scored> inOrder(Map<String, Double> scores) {
    List<Scored> rows = new ArrayList<>();
    scores.forEach((member, score) -> rows.add(new Scored(member, score)));
    rows.sort(ORDER);
    return rows;
  }

  static List<Scored> in(Ranked set) {
    List<Scored> all = new ArrayList<>();
    while (all.size() < set.size()) {
      Rows rows = set.read(all.size(), set.size() - all.size());
      for (int i = 0; i < rows.size(); i++) {
        all.add(new Scored(OneKey.text(rows.address(i), rows.length(i)), rows.score(i)));
      }
    }
    return all;
  }

  /** The first hundred fit a packed set. Many begin alike, or differ only in trailing zeros. */
  static String member(int number) {
    return switch (number % 5) {
      case 0 -> number < 100 ? "\0".repeat(number / 5) : "\u00ff" + number;
      case 1 -> "one long beginning " + number;
      case 2 -> number % 101 == 100 ? "x".repeat(300) + number : "x" + number;
      default -> String.format("%09d", number * 7919L);
    };
  }

  static double anyScore(Random random) {
    return switch (random.nextInt(12)) {
      case 0 -> random.nextBoolean() ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
      case 1 -> Math.scalb(random.nextGaussian(), random.nextInt(-900, 900));
      case 2, 3, 4 -> random.nextInt(-9999, 9999) / 100.0;
      case 5 -> -0.0;
      default -> random.nextInt(-2, 3);
    };
  }
}
