package io.holdfast.node.differential;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Makes random commands from the files in {@code src/test/resources/differential}, whose notation
 * {@code common.txt} explains.
 */
final class Grammar {
  private static final Path FOLDER =
      Path.of(System.getProperty("holdfast.root"), "node/src/test/resources/differential");
  private static final String COMMON = "common";
  private static final Pattern TOKEN =
      Pattern.compile("'[^']*'|#\\{|}\\*\\d+|[\\[\\](){}|]|[^\\s\\[\\](){}|]+");
  private static final Pattern RANGE = Pattern.compile("(.*?)(-?\\d+)\\.\\.(-?\\d+)");
  private static final Pattern REPEATED = Pattern.compile("(.+)\\*(\\d+)");
  private static final Pattern WEIGHT = Pattern.compile("(\\d+)x (.*)");
  private static final Pattern ESCAPE = Pattern.compile("\\\\x(\\p{XDigit}{2})");
  private static final List<String> JUNK =
      List.of("", "junk", "-1", "0", "nan", " 1", "9223372036854775808");
  private static final int USUAL_REPEATS = 4;
  private static final int COMMON_PERCENT = 4;
  private static final int DAMAGED_PERCENT = 8;

  /** The drawing of one line. */
  private record Draw(Random random, Map<String, List<String>> kept, List<String> words) {}

  private interface Part {
    void write(Draw draw);
  }

  private record Template(Part words, Comparison comparison, boolean intact) {}

  private final Map<String, Part> rules = new HashMap<>();
  private final List<List<Template>> common = new ArrayList<>();
  private final List<List<Template>> lines = new ArrayList<>();

  /** A file's rules are its own, and may hide those of the common file. */
  Grammar(String family) {
    read(COMMON, common);
    read(family, lines);
  }

  static List<String> families() {
    try (Stream<Path> files = Files.list(FOLDER)) {
      return files
          .map(file -> file.getFileName().toString().replace(".txt", ""))
          .filter(name -> !name.equals(COMMON))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether the family has commands that Redis 7.2 lacks, so that only Valkey can judge it. */
  static boolean needsValkey(String family) {
    return family.startsWith("valkey-");
  }

  /** Draws one line: a command, or a few that belong together. */
  List<Step> next(Random random) {
    List<List<Template>> from = random.nextInt(100) < COMMON_PERCENT ? common : lines;
    List<Template> line = from.get(random.nextInt(from.size()));
    Map<String, List<String>> kept = new HashMap<>();
    List<Step> steps = new ArrayList<>();
    for (Template template : line) {
      Draw draw = new Draw(random, kept, new ArrayList<>());
      template.words.write(draw);
      if (line.size() == 1 && !template.intact && random.nextInt(100) < DAMAGED_PERCENT) {
        damage(draw.words, random);
      }
      steps.add(new Step(draw.words, template.comparison));
    }
    return steps;
  }

  private static void damage(List<String> words, Random random) {
    String junk = JUNK.get(random.nextInt(JUNK.size()));
    int at = 1 + random.nextInt(words.size());
    if (at == words.size()) {
      words.add(junk);
    } else if (random.nextBoolean()) {
      words.set(at, junk);
    } else {
      words.remove(at);
    }
  }

  private void read(String name, List<List<Template>> into) {
    try {
      for (String line : Files.readAllLines(FOLDER.resolve(name + ".txt"))) {
        if (line.startsWith("$") && line.matches("\\S+ = .*")) {
          String[] sides = line.split(" = ", 2);
          rules.put(sides[0].substring(1), parse(sides[1]));
        } else if (!line.isBlank() && !line.startsWith("#")) {
          Matcher weighted = WEIGHT.matcher(line);
          boolean hasWeight = weighted.matches();
          String commands = hasWeight ? weighted.group(2) : line;
          into.addAll(
              Collections.nCopies(
                  hasWeight ? Integer.parseInt(weighted.group(1)) : 1,
                  Arrays.stream(commands.split(" ; ")).map(this::template).toList()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Template template(String text) {
    String[] sides = text.split(" => ", 2);
    List<String> marks = new ArrayList<>();
    if (sides.length == 2) {
      marks.addAll(List.of(sides[1].trim().toUpperCase(Locale.ROOT).split(" +")));
    }
    boolean intact = marks.remove("INTACT");
    Comparison how = marks.isEmpty() ? Comparison.EXACT : Comparison.valueOf(marks.getFirst());
    return new Template(parse(sides[0]), how, intact);
  }

  private Part parse(String text) {
    Deque<String> tokens = new ArrayDeque<>();
    TOKEN.matcher(text).results().forEach(token -> tokens.add(token.group()));
    Part part = choice(tokens);
    if (!tokens.isEmpty()) {
      throw new IllegalArgumentException("unbalanced brackets in: " + text);
    }
    return part;
  }

  private Part choice(Deque<String> tokens) {
    List<List<Part>> options = new ArrayList<>(List.of(new ArrayList<>()));
    while (!tokens.isEmpty() && "])}".indexOf(tokens.peek().charAt(0)) < 0) {
      String token = tokens.remove();
      if (token.equals("|")) {
        options.add(new ArrayList<>());
      } else {
        options.getLast().add(part(token, tokens));
      }
    }
    return draw -> options.get(draw.random.nextInt(options.size())).forEach(p -> p.write(draw));
  }

  private Part part(String token, Deque<String> tokens) {
    if (!Set.of("(", "[", "{", "#{").contains(token)) {
      return token.matches("[$@]\\w+") ? reference(token) : word(token);
    }
    Part inside = choice(tokens);
    String close = tokens.remove();
    int least = token.equals("[") ? 0 : 1;
    int usual = token.endsWith("{") ? USUAL_REPEATS : 1;
    int most = close.length() > 1 ? Integer.parseInt(close.substring(2)) : usual;
    return draw -> {
      int times = draw.random.nextInt(least, most + 1);
      if (token.equals("#{")) {
        draw.words.add(Integer.toString(times));
      }
      for (int i = 0; i < times; i++) {
        inside.write(draw);
      }
    };
  }

  private Part reference(String token) {
    String name = token.substring(1);
    Part rule = Objects.requireNonNull(rules.get(name), () -> "no rule yet for " + token);
    if (token.startsWith("$")) {
      return rule;
    }
    return draw -> {
      if (!draw.kept.containsKey(name)) {
        Draw once = new Draw(draw.random, draw.kept, new ArrayList<>());
        rule.write(once);
        draw.kept.put(name, once.words);
      }
      draw.words.addAll(draw.kept.get(name));
    };
  }

  private static Part word(String token) {
    Matcher range = RANGE.matcher(token);
    Matcher repeated = REPEATED.matcher(token);
    if (token.startsWith("'")) {
      String text =
          ESCAPE
              .matcher(token.substring(1, token.length() - 1))
              .replaceAll(
                  hex ->
                      Matcher.quoteReplacement(
                          Character.toString(HexFormat.fromHexDigits(hex.group(1)))));
      return draw -> draw.words.add(text);
    } else if (range.matches()) {
      long least = Long.parseLong(range.group(2));
      long most = Long.parseLong(range.group(3));
      return draw -> draw.words.add(range.group(1) + draw.random.nextLong(least, most + 1));
    }
    String text =
        repeated.matches() ? repeated.group(1).repeat(Integer.parseInt(repeated.group(2))) : token;
    return draw -> draw.words.add(text);
  }
}
