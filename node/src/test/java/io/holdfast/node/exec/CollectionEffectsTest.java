package io.holdfast.node.exec;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestNode;
import io.holdfast.node.TestShard;
import io.holdfast.node.value.OneKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What commands on lists, hashes and sets tell subscribers and replicas. */
class CollectionEffectsTest {
  private static final String EVENTS =
      """
      RPUSH l 3 1 2 2 -> rpush l
      LPUSHX none a ->
      LSET l 0 4 -> lset l
      LINSERT l BEFORE 1 5 -> linsert l
      LREM l 0 2 -> lrem l
      SORT l STORE m -> sortstore m
      SORT none STORE m -> del m
      LMOVE l m LEFT RIGHT -> rpush m, lpop l
      BRPOP m 0 -> rpop m, del m
      LTRIM l 1 0 -> ltrim l, del l
      HSET h a 1 -> hset h
      HSETNX h a 2 ->
      HINCRBY h a 1 -> hincrby h
      HINCRBYFLOAT h a 0.5 -> hincrbyfloat h
      HDEL h a -> hdel h, del h
      SADD s a -> sadd s
      SADD s a ->
      SUNIONSTORE t s -> sunionstore t
      SDIFFSTORE t s s -> del t
      SMOVE s t a -> srem s, del s, sadd t
      SPOP t 2 -> spop t, del t
      """;

  @RegisterExtension final TestNode node = new TestNode();

  @Test
  void raisesTheEventsThatRedisDocuments() {
    List<String> events = new CopyOnWriteArrayList<>();
    Notifier recorder =
        (kind, event, _, key, length) -> {
          if (kind != Notice.NEW) {
            events.add(event + " " + OneKey.text(key, length));
          }
          return null;
        };
    node.node().engine().publishing().setNotifier(recorder);
    ServerConnection client = node.connect();
    for (String line : EVENTS.lines().toList()) {
      String[] sides = line.split(" -> ?", -1);
      run(client, sides[0]);
      assertThat(String.join(", ", events)).as(sides[0]).isEqualTo(sides[1]);
      events.clear();
    }
  }

  @Test
  void aReplicaMakesNoChoiceOfItsOwn(@TempDir Path dir) throws IOException {
    try (TestShard shard = new TestShard(dir)) {
      Node master = shard.add("a");
      ServerConnection client = shard.connect(master);
      String padding = "0".repeat(200);
      client.pipeline(
          IntStream.range(0, 5000).mapToObj(i -> List.of("SADD", "s", padding + i)).toList());
      run(client, "HSET h f " + padding.repeat(100));
      Node replica = shard.add("b");

      ServerConnection waiter = shard.connect(master);
      waiter.send("BLMOVE", "sorted", "moved", "LEFT", "LEFT", "0");
      run(client, "SPOP s");
      run(client, "SPOP s 10");
      run(client, "SPOP s 2000");
      run(client, "SORT s BY none* ALPHA STORE sorted");
      waiter.read();
      run(client, "BLMPOP 0 2 none sorted RIGHT COUNT 7");
      run(client, "BLPOP none sorted 0");
      run(client, "SUNIONSTORE copy s");
      assertThat(shard.assertSameData(master, replica)).isEqualTo(5);
    }
  }

  private static void run(ServerConnection client, String command) {
    client.call((Object[]) command.split(" ", -1));
  }
}
