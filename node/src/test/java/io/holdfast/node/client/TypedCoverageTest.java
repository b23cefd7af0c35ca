package io.holdfast.node.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.HoldfastClient;
import io.holdfast.node.TestNode;
import io.holdfast.protocol.resp.Resp;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Compares the client's methods with the node's command table. */
class TypedCoverageTest {
  private static final List<String> DATA_CATEGORIES =
      List.of("read", "write", "keyspace", "scripting");

  /** Commands that are sent by, or superseded by, a method of another name. */
  private static final Map<String, List<String>> COVERED_BY =
      Map.ofEntries(
          Map.entry("set", List.of("setex", "psetex")),
          Map.entry("getrange", List.of("substr")),
          Map.entry("delifequal", List.of("delifeq")),
          Map.entry("expire", List.of("pexpire", "pexpireat", "pexpiretime")),
          Map.entry("sort", List.of("sortro")),
          Map.entry("bitfield", List.of("bitfieldro")),
          Map.entry("hexpire", List.of("hpexpire", "hpexpireat", "hpexpiretime", "hpttl")),
          Map.entry("zcount", List.of("zlexcount")),
          Map.entry("zremrange", List.of("zremrangebylex")),
          Map.entry("fcallreadonly", List.of("fcallro")),
          Map.entry("hset", List.of("hmset")),
          Map.entry("lmove", List.of("rpoplpush")),
          Map.entry("blmove", List.of("brpoplpush")),
          Map.entry("zrange", List.of("zrangebylex", "zrevrangebylex", "zrevrangebyscore")),
          Map.entry(
              "geosearch",
              List.of("georadius", "georadiusro", "georadiusbymember", "georadiusbymemberro")),
          Map.entry("eval", List.of("evalro", "evalsha", "evalsharo")));

  /** Commands that inspect or manage a server, which {@code call} can send. */
  private static final Pattern FOR_OPERATORS =
      Pattern.compile("hf\\..*|.*help|object.*|script.*|function(kill|stats)?|swapdb|pfdebug");

  @RegisterExtension final TestNode node = new TestNode();

  @Test
  void everyDataCommandHasAMethod() {
    Set<String> methods =
        Arrays.stream(HoldfastClient.class.getMethods())
            .map(Method::getName)
            .map(name -> name.toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    Set<String> commands = new TreeSet<>();
    for (String category : DATA_CATEGORIES) {
      for (Resp name : node.connect().call("ACL", "CAT", category).asList()) {
        commands.add(name.asText().replaceAll("[_|]", ""));
      }
    }
    assertThat(commands).contains("get", "xinfostream");
    assertThat(methods).containsAll(COVERED_BY.keySet());
    COVERED_BY.values().forEach(covered -> assertThat(commands).containsAll(covered));

    commands.removeIf(FOR_OPERATORS.asMatchPredicate());
    commands.removeAll(methods);
    COVERED_BY.values().forEach(commands::removeAll);
    assertThat(commands).as("commands without a typed method").isEmpty();
  }
}
