package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Readers that turn RESP3 replies into Java values. */
final class Replies {
  private Replies() {}

  static @Nullable Void ignore(Resp unused) {
    return null;
  }

  static boolean flag(Resp reply) {
    return reply.asLong() != 0;
  }

  static boolean present(Resp reply) {
    return !reply.isNil();
  }

  static @Nullable Long optionalLong(Resp reply) {
    return reply.isNil() ? null : reply.asLong();
  }

  static @Nullable Double optionalDouble(Resp reply) {
    return reply.isNil() ? null : reply.asDouble();
  }

  static @Nullable Instant optionalInstant(Resp reply) {
    return reply.asLong() < 0 ? null : Instant.ofEpochMilli(reply.asLong());
  }

  /** Reads a key or a field's name. */
  static String name(Resp reply) {
    return Keys.of(reply.asBytes());
  }

  static <V> Function<Resp, @Nullable V> value(Codec<V> codec) {
    return reply -> reply.isNil() ? null : codec.decode(reply.asBytes());
  }

  static <V> Function<Resp, List<V>> valueList(Codec<V> codec) {
    return listOf(item -> codec.decode(item.asBytes()));
  }

  static <V> Function<Resp, List<@Nullable V>> optionalValues(Codec<V> codec) {
    return Replies.<@Nullable V>listOf(value(codec));
  }

  static <V> Function<Resp, Set<V>> valueSet(Codec<V> codec) {
    return reply -> new LinkedHashSet<>(valueList(codec).apply(reply));
  }

  static <V> Function<Resp, Map<String, V>> fields(Codec<V> codec) {
    return mapOf(item -> codec.decode(item.asBytes()));
  }

  static <V> Map.Entry<String, V> fieldAt(Codec<V> codec, List<Resp> items, int index) {
    return Map.entry(name(items.get(index)), codec.decode(items.get(index + 1).asBytes()));
  }

  static <V> Function<Resp, List<Scored<V>>> scored(Codec<V> codec) {
    return listOf(pair -> scoredAt(codec, pair.asList(), 0));
  }

  static <V> Scored<V> scoredAt(Codec<V> codec, List<Resp> items, int index) {
    return new Scored<>(codec.decode(items.get(index).asBytes()), items.get(index + 1).asDouble());
  }

  static <V> Function<Resp, @Nullable Keyed<V>> keyed(Codec<V> codec) {
    return keyedBy(items -> codec.decode(items.get(1).asBytes()));
  }

  static <V> Function<Resp, @Nullable Keyed<Scored<V>>> keyedScored(Codec<V> codec) {
    return keyedBy(items -> scoredAt(codec, items, 1));
  }

  static <T> Function<Resp, @Nullable Keyed<T>> keyedAs(Function<Resp, T> reader) {
    return keyedBy(items -> reader.apply(items.get(1)));
  }

  static @Nullable Scored<Long> scoredRank(Resp reply) {
    return reply.isNil()
        ? null
        : new Scored<>(reply.asList().get(0).asLong(), reply.asList().get(1).asDouble());
  }

  static Map<String, List<String>> libraries(Resp reply) {
    Map<String, List<String>> libraries = new LinkedHashMap<>();
    for (Resp library : reply.asList()) {
      libraries.put(
          field(library, "library_name").asText(),
          listOf(function -> field(function, "name").asText()).apply(field(library, "functions")));
    }
    return libraries;
  }

  /** Returns what a map has under a name, or nil. */
  static Resp field(Resp map, String name) {
    return map.asMap().getOrDefault(name, Resp.Nil.BULK);
  }

  static <T extends @Nullable Object> Function<Resp, Map<String, T>> mapOf(
      Function<Resp, T> reader) {
    return reply -> {
      List<Resp> items = reply.isNil() ? List.of() : reply.asList();
      Map<String, T> map = new LinkedHashMap<>();
      for (int i = 0; i < items.size(); i += 2) {
        map.put(name(items.get(i)), reader.apply(items.get(i + 1)));
      }
      return map;
    };
  }

  private static <T> Function<Resp, @Nullable Keyed<T>> keyedBy(Function<List<Resp>, T> reader) {
    return reply ->
        reply.isNil()
            ? null
            : new Keyed<>(name(reply.asList().get(0)), reader.apply(reply.asList()));
  }

  static <T extends @Nullable Object> Function<Resp, List<T>> listOf(Function<Resp, T> reader) {
    return reply -> {
      List<Resp> items = reply.isNil() ? List.of() : reply.asList();
      List<T> list = new ArrayList<>(items.size());
      items.forEach(item -> list.add(reader.apply(item)));
      return list;
    };
  }
}
