package io.holdfast.node.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.command.CommandInfo;
import io.holdfast.node.command.Flag;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Rules must grant here what they grant in Redis 7.2, and be answered in its words. */
@Tag("peer")
class AclRulesTest {
  private static final String CONVERSATION =
      """
      ACL SETUSER a
      ACL SETUSER b on >p >q ~a* %R~b %W~c %W~b &x* +@read -get +client|id +CLIENT -client|list +get
      ACL SETUSER c allkeys allchannels allcommands -@dangerous nopass
      ACL SETUSER c ~x
      ACL SETUSER c &x
      ACL SETUSER a +nope
      ACL SETUSER a +@nope
      ACL SETUSER a +client|nope
      ACL SETUSER a <absent
      ACL SETUSER a #short
      ACL SETUSER a %~x
      ACL SETUSER a bogus
      ACL SETUSER b <q +publish +psubscribe +spublish +eval +sort +set
      ACL LIST
      ACL USERS
      ACL GETUSER b
      ACL GETUSER default
      ACL GETUSER nobody
      ACL CAT
      ACL CAT nope
      ACL GENPASS 0
      ACL DRYRUN nobody get k
      ACL DRYRUN a nope
      ACL DRYRUN a get
      ACL DRYRUN a get k
      ACL DRYRUN b get k
      ACL DRYRUN b publish k v
      ACL DRYRUN b spublish xy v
      ACL DRYRUN b psubscribe x*
      ACL DRYRUN b psubscribe xy*
      ACL DRYRUN b set c v
      ACL DRYRUN b set c v GET
      ACL DRYRUN b sort b STORE c
      ACL SETUSER d +get ~a (+set +mget ~b) (%R~c %R~b +mget +sort &x) (+publish &y) ()
      ACL SETUSER d (+set
      ACL SETUSER d (on)
      ACL SETUSER d (+nope)
      ACL SETUSER d -debug +xinfo|stream -replicaof
      ACL GETUSER d
      ACL LIST
      ACL DRYRUN d set a v
      ACL DRYRUN d set b v
      ACL DRYRUN d get b
      ACL DRYRUN d mget b c
      ACL DRYRUN d mget b c a
      ACL DRYRUN d del b
      ACL DRYRUN d publish x v
      ACL DRYRUN d publish y v
      ACL SETUSER d clearselectors
      ACL GETUSER d
      ACL DELUSER d
      ACL DELUSER default
      ACL SETUSER c reset
      ACL GETUSER c
      ACL DELUSER a c nobody
      AUTH b q
      AUTH b p
      GET k
      PUBLISH k v
      CLIENT LIST
      EVAL return(redis.call('del','a')) 0
      EVAL return(redis.call('get','k')) 0
      SORT a BY x*
      SORT a BY nosort
      SORT a GET #
      """;

  @RegisterExtension final TestNode node = new TestNode();
  private final List<String> differences = new ArrayList<>();
  private Peer peer;
  private ServerConnection redis;
  private ServerConnection holdfast;

  @BeforeEach
  void start(@TempDir Path dir) throws IOException {
    peer = new Peer("redis72", "redis-server", dir);
    redis = peer.connect();
    holdfast = node.connect();
  }

  @AfterEach
  void stop() {
    redis.close();
    peer.close();
  }

  @Test
  void repliesAreTheSame() {
    CONVERSATION.lines().forEach(this::compare);
    assertThat(differences).isEmpty();
  }

  @Test
  void everyCommandIsInTheSameCategories() {
    for (CommandInfo row : shared().toList()) {
      List<String> theirs =
          info(row).asList().get(6).asList().stream().map(c -> c.asText().substring(1)).toList();
      if (!row.categories().stream().sorted().toList().equals(theirs.stream().sorted().toList())) {
        differences.add(row.name() + ": " + row.categories() + " for " + theirs);
      }
    }
    assertThat(differences).isEmpty();
  }

  /** Each key is named for its place, and is also a count of keys that fits. */
  @Test
  void everyCommandNeedsTheSameRightsOnItsKeys() {
    for (String keys : List.of("%R~*", "%W~*", "%R~1 %W~2", "%W~1 %R~2", "~1 %W~2", "%W~1 ~2")) {
      compare("ACL SETUSER u reset +@all &* " + keys);
      shared()
          .filter(row -> row.keys().any() && !row.command().is(Flag.PUBSUB))
          .filter(row -> !row.name().equals("bitfield")) // Here it always needs both rights.
          .filter(row -> !row.name().equals("pfdebug")) // The same: it can change the key.
          .forEach(
              row -> {
                int words = Math.abs(row.arity()) - row.name().split("\\|", -1).length;
                words +=
                    row.name().equals("pfmerge") ? 1 : 0; // With no source, Redis checks no key.
                String start = row.name().equals("bitop") ? " and 1" : " 1";
                int rest = words - start.split(" ", -1).length + 1;
                String command = row.name().replace('|', ' ') + start + " 2".repeat(rest);
                compare(
                    "ACL DRYRUN u " + command.replaceFirst("^(z\\w+store|b.mpop) 1 2", "$1 1 1"));
              });
    }
    assertThat(differences).isEmpty();
  }

  private Stream<CommandInfo> shared() {
    return CommandInfo.rows(node.node().engine().table()).stream()
        .filter(row -> row.command() != null && !info(row).isNil());
  }

  private Resp info(CommandInfo row) {
    return redis.call("COMMAND", "INFO", row.name()).asList().getFirst();
  }

  private void compare(String line) {
    Object[] words = line.split(" ", -1);
    Resp ours = holdfast.tryCall(words);
    Resp theirs = redis.tryCall(words);
    if (!ours.equals(theirs)) {
      differences.add(line + ": " + ours + " for " + theirs + "\n");
    }
  }
}
