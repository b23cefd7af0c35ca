package io.holdfast.protocol.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One RESP2 or RESP3 value. The {@code as} methods read a value the same way whichever version
 * carried it, and throw {@link RespException} when it is of another kind.
 */
public sealed interface Resp {
  /** A status line. */
  record Simple(String text) implements Resp {
    /** The status {@code OK}. */
    public static final Simple OK = new Simple("OK");
  }

  /** An error, such as {@code ERR syntax error}. */
  record Err(String message) implements Resp {
    /** Returns the first word of the message. */
    public String code() {
      int space = message.indexOf(' ');
      return space < 0 ? message : message.substring(0, space);
    }
  }

  /** A 64-bit integer. */
  record Int(long value) implements Resp {}

  /** A binary string. The array is shared, not copied. */
  @SuppressWarnings("ArrayRecordComponent") // Equality is by content.
  record Bulk(byte[] bytes) implements Resp {
    @Override
    public boolean equals(Object other) {
      return other instanceof Bulk bulk && Arrays.equals(bytes, bulk.bytes);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
      return '"' + asText() + '"';
    }
  }

  /** No value. RESP2 has two spellings of it; RESP3's one is read as {@link #BULK}. */
  enum Nil implements Resp {
    BULK,
    ARRAY
  }

  /** A floating-point number; a bulk string in RESP2. */
  record Real(double value) implements Resp {}

  /** True or false; 1 or 0 in RESP2. */
  record Bool(boolean value) implements Resp {}

  /** An integer of any size; a bulk string in RESP2. */
  record BigNumber(BigInteger value) implements Resp {}

  /** Text with a three-letter format, such as {@code txt}; a bulk string in RESP2. */
  record Verbatim(String format, String text) implements Resp {}

  /** A value that holds others. Every kind is an array in RESP2. */
  sealed interface Aggregate extends Resp {
    /** Returns the values held, in order. */
    List<Resp> items();
  }

  /** A sequence. */
  record Array(List<Resp> items) implements Aggregate {}

  /** A map, as keys and values in turn. */
  record Pairs(List<Resp> items) implements Aggregate {}

  /** A set. */
  record Members(List<Resp> items) implements Aggregate {}

  /** A message that answers no request. */
  record Push(List<Resp> items) implements Aggregate {}

  /** Returns text as a UTF-8 bulk string. */
  static Bulk bulk(String text) {
    return new Bulk(text.getBytes(UTF_8));
  }

  /** Returns an array of values, each converted by {@link #of}. */
  static Array array(Object... items) {
    return new Array(all(Arrays.asList(items)));
  }

  /** Returns a push of values, each converted by {@link #of}. */
  static Push push(Object... items) {
    return new Push(all(Arrays.asList(items)));
  }

  /** Returns a request: an array of bulk strings, from byte arrays or anything else's text. */
  static Array command(Object... words) {
    List<Resp> items = new ArrayList<>(words.length);
    for (Object word : words) {
      items.add(word instanceof byte[] bytes ? new Bulk(bytes) : bulk(word.toString()));
    }
    return new Array(items);
  }

  /**
   * Converts a Java value: a {@code Resp} stays as it is, a long or int becomes an integer, an
   * iterable an array, a map a map, and a byte array or anything else's text a bulk string.
   */
  static Resp of(Object value) {
    if (value instanceof Resp resp) {
      return resp;
    } else if (value instanceof byte[] bytes) {
      return new Bulk(bytes);
    } else if (value instanceof Long || value instanceof Integer) {
      return new Int(((Number) value).longValue());
    } else if (value instanceof Iterable<?> items) {
      return new Array(all(items));
    } else if (value instanceof Map<?, ?> map) {
      List<Resp> items = new ArrayList<>();
      map.forEach((k, v) -> items.addAll(List.of(of(k), of(v))));
      return new Pairs(items);
    }
    return bulk(value.toString());
  }

  private static List<Resp> all(Iterable<?> values) {
    List<Resp> items = new ArrayList<>();
    values.forEach(value -> items.add(of(value)));
    return items;
  }

  /** Returns whether this is either spelling of no value. */
  default boolean isNil() {
    return this instanceof Nil;
  }

  /** Returns a string's bytes, or those of another scalar's text. */
  default byte[] asBytes() {
    return this instanceof Bulk bulk ? bulk.bytes() : asText().getBytes(UTF_8);
  }

  /** Returns a string decoded as UTF-8, or a number as RESP2 would spell it. */
  default String asText() {
    if (this instanceof Bulk bulk) {
      return new String(bulk.bytes(), UTF_8);
    } else if (this instanceof Simple simple) {
      return simple.text();
    } else if (this instanceof Verbatim verbatim) {
      return verbatim.text();
    } else if (this instanceof Int || this instanceof Bool) {
      return Long.toString(asLong());
    } else if (this instanceof Real real) {
      return Reals.format(real.value());
    } else if (this instanceof BigNumber number) {
      return number.value().toString();
    }
    throw mismatch("a string");
  }

  /** Returns an integer, a boolean as 1 or 0, or a string that spells an integer. */
  default long asLong() {
    if (this instanceof Int integer) {
      return integer.value();
    } else if (this instanceof Bool bool) {
      return bool.value() ? 1 : 0;
    }
    try {
      return Long.parseLong(asText());
    } catch (NumberFormatException e) {
      throw mismatch("an integer");
    }
  }

  /** Returns a number, or a string that spells one. */
  default double asDouble() {
    return this instanceof Real real ? real.value() : Reals.parse(asText());
  }

  /** Returns the items of an array, set or push, or a map's keys and values in turn. */
  default List<Resp> asList() {
    if (this instanceof Aggregate aggregate) {
      return aggregate.items();
    }
    throw mismatch("an array");
  }

  /** Returns a map, or an array of keys and values in turn, keyed by text and in order. */
  default Map<String, Resp> asMap() {
    List<Resp> items = asList();
    if (items.size() % 2 != 0) {
      throw mismatch("a map");
    }
    Map<String, Resp> map = new LinkedHashMap<>();
    for (int i = 0; i < items.size(); i += 2) {
      map.put(items.get(i).asText(), items.get(i + 1));
    }
    return map;
  }

  private RespException mismatch(String wanted) {
    String found = this instanceof Err error ? error.message() : getClass().getSimpleName();
    return new RespException("expected " + wanted + ", got " + found);
  }
}
