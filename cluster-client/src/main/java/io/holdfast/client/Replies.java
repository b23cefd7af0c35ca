package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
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

  static @Nullable Duration ttl(Resp reply) {
    return reply.asLong() < 0 ? null : Duration.ofMillis(reply.asLong());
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
    return reply -> {
      Map<String, V> fields = new LinkedHashMap<>();
      if (!reply.isNil()) {
        reply.asMap().forEach((name, value) -> fields.put(name, codec.decode(value.asBytes())));
      }
      return fields;
    };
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

  static <V> Function<Resp, List<StreamEntry<V>>> entries(Codec<V> codec) {
    return listOf(
        entry ->
            new StreamEntry<>(
                entry.asList().get(0).asText(), fields(codec).apply(entry.asList().get(1))));
  }

  static <V> Function<Resp, List<StreamEntry<V>>> entriesOfOnlyStream(Codec<V> codec) {
    return reply -> entries(codec).apply(reply.isNil() ? reply : reply.asList().get(1));
  }

  private static <T> Function<Resp, @Nullable Keyed<T>> keyedBy(Function<List<Resp>, T> reader) {
    return reply ->
        reply.isNil()
            ? null
            : new Keyed<>(reply.asList().get(0).asText(), reader.apply(reply.asList()));
  }

  private static <T extends @Nullable Object> Function<Resp, List<T>> listOf(
      Function<Resp, T> reader) {
    return reply -> {
      List<Resp> items = reply.isNil() ? List.of() : reply.asList();
      List<T> list = new ArrayList<>(items.size());
      items.forEach(item -> list.add(reader.apply(item)));
      return list;
    };
  }
}
