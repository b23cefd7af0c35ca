package io.holdfast.chaos.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One of everything that the last release can store, and what that release says of each. A later
 * release must say the same. When a release is made, add its new types and settings to the tables.
 */
final class Keepsakes {
  private static final String FAR = "4102444800000";
  private static final String SCRIPT_SHA = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";

  /** A command that stores something, and one that reads it. A word with # is repeated. */
  private record Keepsake(String write, String read) {}

  private static final List<Keepsake> DATA =
      List.of(
          new Keepsake("SET string value", "GET string"),
          new Keepsake("INCRBY number 42", "GET number"),
          new Keepsake("SET expiring value PXAT " + FAR, "PEXPIRETIME expiring"),
          new Keepsake("SETRANGE long-string 3000000 end", "GETRANGE long-string -5 -1"),
          new Keepsake("SETBIT bits 1000 1", "BITPOS bits 1"),
          new Keepsake("HSET hash a 1 b 2", "HMGET hash a b"),
          new Keepsake("PEXPIREAT hash " + FAR, "PEXPIRETIME hash"),
          new Keepsake("HSET large-hash f#,v#", "HMGET large-hash f#"),
          new Keepsake("RPUSH list a b c", "LRANGE list 0 -1"),
          new Keepsake("RPUSH large-list e#", "LRANGE large-list 0 -1"),
          new Keepsake("SADD set a b c", "SORT_RO set ALPHA"),
          new Keepsake("SADD large-set #", "SORT_RO large-set"),
          new Keepsake("ZADD zset 1.5 a -inf b", "ZRANGE zset 0 -1 WITHSCORES"),
          new Keepsake("ZADD large-zset #,m#", "ZRANGE large-zset 0 -1 WITHSCORES"),
          new Keepsake("SCRIPT LOAD return\t1", "SCRIPT EXISTS " + SCRIPT_SHA));

  /** A node that stands alone takes its settings from its configuration instead. */
  private static final List<Keepsake> SHARED =
      List.of(
          new Keepsake("ACL SETUSER alice on >secret ~app:* &news +@read", "ACL GETUSER alice"),
          new Keepsake("CONFIG SET maxmemory-policy noeviction", "CONFIG GET maxmemory-policy"),
          new Keepsake("CONFIG SET slowlog-max-len 77", "CONFIG GET slowlog-max-len"));

  private static final List<Integer> DATABASES = List.of(0, 9);
  private static final int REPEATS = 2000;

  private final List<Keepsake> kept = new ArrayList<>(DATA);
  private final Map<String, Resp> answers;

  /** Stores them all. */
  Keepsakes(ServerConnection server, boolean inCluster) {
    if (inCluster) {
      kept.addAll(SHARED);
    }
    for (int db : DATABASES) {
      server.call("SELECT", db);
      kept.forEach(keepsake -> server.call(words(keepsake.write())));
    }
    answers = read(server);
    assertThat(answers.values()).noneMatch(Resp::isNil).doesNotContain(Resp.array(new Resp.Int(0)));
  }

  void assertHeldBy(ServerConnection server) {
    read(server)
        .forEach((asked, reply) -> assertThat(reply).as(asked).isEqualTo(answers.get(asked)));
  }

  private Map<String, Resp> read(ServerConnection server) {
    Map<String, Resp> replies = new LinkedHashMap<>();
    for (int db : DATABASES) {
      server.call("SELECT", db);
      for (Keepsake keepsake : kept) {
        replies.put(keepsake.read() + " in database " + db, server.call(words(keepsake.read())));
      }
    }
    return replies;
  }

  private static Object[] words(String line) {
    List<String> words = new ArrayList<>();
    for (String word : line.split(" ", -1)) {
      IntStream.range(0, word.contains("#") ? REPEATS : 1)
          .forEach(i -> words.addAll(List.of(word.replace("#", "" + i).split(",", -1))));
    }
    return words.stream().map(word -> word.replace('\t', ' ')).toArray();
  }
}
