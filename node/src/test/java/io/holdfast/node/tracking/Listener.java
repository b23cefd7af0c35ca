package io.holdfast.node.tracking;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A RESP3 client that tracks, and what it has been told. */
record Listener(ServerConnection connection) {
  /** Stands for an invalidation of every key. */
  static final String EVERYTHING = "*";

  static Listener on(ServerConnection connection, Object... options) {
    connection.call("HELLO", 3);
    connection.call(
        Stream.concat(Stream.of("CLIENT", "TRACKING", "ON"), Stream.of(options)).toArray());
    return new Listener(connection);
  }

  Resp call(Object... words) {
    return connection.call(words);
  }

  /** The keys of all the invalidations that its node has raised since the last call. */
  List<String> heard() {
    connection.call("PING");
    List<String> keys = new ArrayList<>();
    for (Optional<Resp> push = next(); push.isPresent(); push = next()) {
      Resp names = push.get().asList().get(1);
      if (names.isNil()) {
        keys.add(EVERYTHING);
      } else {
        names.asList().forEach(name -> keys.add(name.asText()));
      }
    }
    return keys;
  }

  private Optional<Resp> next() {
    return connection.poll(Duration.ZERO);
  }

  /** Waits for one key, and returns all that was heard up to then. */
  List<String> awaits(String key) {
    List<String> keys = new ArrayList<>();
    TestShard.until(() -> keys.addAll(heard()) && keys.contains(key));
    return keys;
  }
}
