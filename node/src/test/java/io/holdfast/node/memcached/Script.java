package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memcached.Wire.Frame;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Draws requests on a few keys. Times are whole thousands of seconds, so that two servers' clocks
 * agree on them, and numbers keep their width, since memcached pads one that shrinks.
 */
final class Script {
  /** Stands in text for the token that the server last showed for the key. */
  static final String TOKEN = "$token";

  /** Stands for it in a frame. */
  static final long KNOWN_TOKEN = -1;

  /** A token that no item has. */
  static final long WRONG_TOKEN = Long.MAX_VALUE;

  private static final String UNPRINTABLE_KEY = "a key\r\n\377";
  private static final String MOST = Long.toUnsignedString(-1);

  private final Random random;

  Script(long seed) {
    random = new Random(seed);
  }

  String key() {
    return "key" + random.nextInt(5);
  }

  String metaKey() {
    return random.nextInt(8) == 0 ? UNPRINTABLE_KEY : key();
  }

  String text(String key) {
    String quiet = pick("", "", "", " noreply");
    String value = value();
    String item = "%s %s %s %s".formatted(key, flags(), ttl(), value.length());
    return switch (random.nextInt(14)) {
      case 0, 1, 2 ->
          pick("set ", "add ", "replace ", "append ", "prepend ") + item + quiet + "\r\n" + value;
      case 3 -> "cas " + item + " " + token() + quiet + "\r\n" + value;
      case 4 -> "get " + key() + pick("", " " + key(), "  " + key() + " missing " + key + " ");
      case 5, 6 -> "gets " + key;
      case 7 -> pick("gat ", "gats ") + lastingTtl() + " " + key + pick("", " missing");
      case 8 -> "touch " + key + " " + ttl() + quiet;
      case 9 -> pick("incr ", "decr ") + key + " " + pick("1", "+17", "007", "0") + quiet;
      case 10 -> pick("incr ", "decr ") + key + " " + MOST + "\r\ndelete " + key;
      case 11 -> "delete " + key + pick("", " 0") + quiet;
      case 12 -> random.nextInt(10) == 0 ? "flush_all" + pick("", " 0") + quiet : "verbosity 0";
      default -> mistake(key);
    };
  }

  String meta(String key) {
    boolean encoded = key.equals(UNPRINTABLE_KEY);
    String name = encoded ? Base64.getEncoder().encodeToString(key.getBytes(ISO_8859_1)) : key;
    // memcached echoes a key as it was first stored, which may not be as it was asked for.
    String common = encoded ? " b" + some("Oabc", "q") : some("k", "Oabc", "q");
    String compare = "C" + token();
    String touch = "T" + lastingTtl();
    String create = "N" + lastingTtl();
    String value = value();
    return switch (random.nextInt(10)) {
      case 0, 1 -> "mg " + name + " c v f t" + common;
      case 2, 3 ->
          "mg " + name + common + some("v", "c", "f", "s", "t", "u", touch, create, "R1500");
      case 4, 5 ->
          "ms %s %s%s%s\r\n%s"
              .formatted(
                  name,
                  value.length(),
                  common,
                  some("F" + flags(), "T" + ttl(), compare, "M" + pick("S", "E", "R", "A", "P")),
                  value);
      case 6 ->
          "ms %s %s%s%s\r\n%s"
              .formatted(name, value.length(), common, pick(" c", " I C" + TOKEN), value);
      case 7 -> "md " + name + common + some("I", touch, compare);
      case 8 -> {
        String mode = "M" + pick("I", "D", "+", "-");
        yield "ma "
            + name
            + " J500000"
            + common
            + some("v", "t", "D7", mode, touch, create, compare);
      }
      default -> metaMistake(key());
    };
  }

  Frame binary(String key) {
    String ttl = Wire.ints(Integer.parseInt(lastingTtl()));
    int flags = Integer.parseUnsignedInt(flags());
    String counting = Wire.ints(0, random.nextInt(9), 0, 500_000) + pick(ttl, Wire.ints(-1));
    long token = pick(0L, 0L, 0L, KNOWN_TOKEN, KNOWN_TOKEN, WRONG_TOKEN);
    return switch (random.nextInt(10)) {
      case 0, 1, 2 -> frame(pick(0x00, 0x09, 0x0c, 0x0d), 0, "", key, "");
      case 3, 4 ->
          frame(pick(1, 2, 3, 0x11, 0x12, 0x13), token, Wire.ints(flags) + ttl, key, value());
      case 5 -> frame(pick(0x0e, 0x0f, 0x19, 0x1a), token, "", key, value());
      case 6 -> frame(pick(0x05, 0x06, 0x15, 0x16), token, counting, key, "");
      case 7 -> frame(pick(0x04, 0x14), token, "", key, "");
      case 8 -> frame(pick(0x1c, 0x1d, 0x1e, 0x23, 0x24), 0, ttl, key, "");
      default ->
          random.nextInt(10) == 0
              ? frame(pick(0x08, 0x18), 0, pick("", Wire.ints(0)), "", "")
              : frame(pick(0x0a, 0x55), 0, "", "", "");
    };
  }

  private Frame frame(int opcode, long token, String extras, String key, String value) {
    return new Frame(opcode, 0, random.nextInt(1 << 30), token, extras, key, value);
  }

  private String mistake(String key) {
    return pick(
            "",
            "nonsense K",
            "GET K",
            "get",
            "get " + "k".repeat(251),
            "get " + "k".repeat(250),
            "gat soon K",
            "gat 1000",
            "set K 0 0",
            "set K 0 0 -1",
            "set K 0 0 many",
            "set K 0 0 3\r\nabcde",
            "cas K 0 0 1",
            "incr K",
            "incr K -1",
            "incr K 1x",
            "incr K 18446744073709551616",
            "incr K x noreply",
            "touch K",
            "touch K soon",
            "delete",
            "delete K 5",
            "delete K 0 0",
            "delete K 0 noreply more",
            "delete " + "k".repeat(251),
            "flush_all soon",
            "verbosity",
            "stats nonsense")
        .replace("K", key);
  }

  private String metaMistake(String key) {
    return pick(
            "mg",
            "ms",
            "md",
            "ma",
            "me",
            "me missing",
            "mx K",
            "mg K v v",
            "mg K !",
            "mg K Tx",
            "mg K Nx",
            "mg K Pproxy Lpath s",
            "mg !!!! b",
            "mg " + "k".repeat(251),
            "mg K O" + "o".repeat(40),
            "ms K",
            "ms K x",
            "ms K 2 MX\r\nab",
            "ms K 2 MSS\r\nab",
            "ms K 2 Fx\r\nab",
            "ms K 2 Cx\r\nab",
            "ms K 2 !\r\nab",
            "ms K 2 q\r\nabcd",
            "md K Cx",
            "md K !",
            "ma K Dx",
            "ma K MX")
        .replace("K", key);
  }

  private String value() {
    return switch (random.nextInt(12)) {
      case 0 -> "";
      case 1 -> "two\r\nlines\0\377";
      case 2 -> "x".repeat(random.nextInt(20_000));
      case 3, 4 -> "word";
      default -> Integer.toString(500_000 + random.nextInt(1000));
    };
  }

  private String flags() {
    return pick("0", "0", "7", "4294967295");
  }

  private String ttl() {
    return random.nextInt(8) == 0 ? pick("-1", "2592001") : lastingTtl();
  }

  private String lastingTtl() {
    return pick("0", "0", "1000", "2000", "2592000");
  }

  private String token() {
    return pick(TOKEN, TOKEN, TOKEN, "" + WRONG_TOKEN, "0");
  }

  /** About a third of the words, in any order, each after a blank. */
  private String some(String... words) {
    List<String> chosen = new ArrayList<>(List.of(words));
    chosen.removeIf(_ -> random.nextInt(3) != 0);
    Collections.shuffle(chosen, random);
    return chosen.isEmpty() ? "" : " " + String.join(" ", chosen);
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
