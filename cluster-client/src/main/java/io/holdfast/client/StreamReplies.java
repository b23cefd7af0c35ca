package io.holdfast.client;

import static io.holdfast.client.Replies.field;
import static io.holdfast.client.Replies.fields;
import static io.holdfast.client.Replies.listOf;
import static io.holdfast.client.Replies.value;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Readers of the replies to commands on streams. */
final class StreamReplies {
  private StreamReplies() {}

  static <V> Function<Resp, List<StreamEntry<V>>> entries(Codec<V> codec) {
    return listOf(
        entry ->
            new StreamEntry<>(
                entry.asList().get(0).asText(), fields(codec).apply(entry.asList().get(1))));
  }

  static <V> Function<Resp, List<StreamEntry<V>>> entriesOfOnlyStream(Codec<V> codec) {
    return reply -> entries(codec).apply(reply.isNil() ? reply : reply.asList().get(1));
  }

  static <V> Function<Resp, Map<String, List<StreamEntry<V>>>> entriesByStream(Codec<V> codec) {
    return Replies.mapOf(entries(codec));
  }

  static <E> Function<Resp, Claimed<E>> claimed(Function<Resp, List<E>> entries) {
    return reply -> {
      List<Resp> items = reply.asList();
      return new Claimed<>(
          items.get(0).asText(),
          entries.apply(items.get(1)),
          listOf(Resp::asText).apply(items.get(2)));
    };
  }

  static StreamInfo info(Resp reply) {
    return new StreamInfo(
        field(reply, "length").asLong(),
        field(reply, "entries-added").asLong(),
        field(reply, "recorded-first-entry-id").asText(),
        field(reply, "last-generated-id").asText(),
        field(reply, "max-deleted-entry-id").asText(),
        field(reply, "groups").asLong());
  }

  static StreamInfo.Group group(Resp reply) {
    return new StreamInfo.Group(
        Replies.name(field(reply, "name")),
        field(reply, "consumers").asLong(),
        field(reply, "pending").asLong(),
        field(reply, "last-delivered-id").asText(),
        Replies.optionalLong(field(reply, "lag")));
  }

  static StreamInfo.Member member(Resp reply) {
    return new StreamInfo.Member(
        Replies.name(field(reply, "name")),
        field(reply, "pending").asLong(),
        Duration.ofMillis(field(reply, "idle").asLong()));
  }

  static StreamInfo.Backlog backlog(Resp reply) {
    List<Resp> items = reply.asList();
    Map<String, Long> byConsumer = new LinkedHashMap<>();
    for (List<Resp> pair : listOf(Resp::asList).apply(items.get(3))) {
      byConsumer.put(Replies.name(pair.get(0)), pair.get(1).asLong());
    }
    Function<Resp, @Nullable String> id = value(Codec.STRING);
    return new StreamInfo.Backlog(
        items.get(0).asLong(), id.apply(items.get(1)), id.apply(items.get(2)), byConsumer);
  }

  static StreamInfo.Pending pending(Resp reply) {
    List<Resp> items = reply.asList();
    return new StreamInfo.Pending(
        items.get(0).asText(),
        Replies.name(items.get(1)),
        Duration.ofMillis(items.get(2).asLong()),
        items.get(3).asLong());
  }
}
