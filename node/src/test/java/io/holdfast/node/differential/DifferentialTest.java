package io.holdfast.node.differential;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.INTERNAL;
import static io.holdfast.node.command.Flag.PUBSUB;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.command.Command;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Sends the same random commands to Holdfast, Redis 7.2 and Valkey. Every reply, and the data left
 * at the end, must be Redis's. So it is Valkey's too wherever the two agree, and the test checks
 * that this is nearly everywhere. What came after Redis 7.2 is in files that Valkey alone judges.
 */
@Tag("peer")
class DifferentialTest {
  private static final int MOST_REPORTED = 8;
  private static final double LEAST_AGREEMENT_WITH_VALKEY = 0.9;

  /** Valkey checks their arguments before it looks at the key, and so does Holdfast. */
  private static final Set<String> ARGUMENTS_AS_VALKEY = Set.of("GETEX", "BITCOUNT", "BITPOS");

  private static Peer redisServer;
  private static Peer valkeyServer;

  @RegisterExtension final TestNode node = new TestNode();

  private final Map<String, String> differences = new LinkedHashMap<>();
  private long replies;
  private long sameAsValkey;

  @BeforeAll
  static void startPeers(@TempDir Path dir) throws IOException {
    redisServer = new Peer("redis72", "redis-server", dir);
    valkeyServer = new Peer("valkey", "valkey-server", dir);
  }

  @AfterAll
  static void stopPeers() {
    Stream.of(redisServer, valkeyServer).filter(Objects::nonNull).forEach(Peer::close);
  }

  @ParameterizedTest
  @MethodSource("io.holdfast.node.differential.Rounds#families")
  void answersAsRedisDoes(String family) {
    Rounds rounds = new Rounds(family);
    ServerConnection holdfast = node.connect();
    try (ServerConnection redis = redisServer.connect();
        ServerConnection valkey = valkeyServer.connect()) {
      for (int i = 0; i < Rounds.COUNT && differences.size() < MOST_REPORTED; i++) {
        long seed = Rounds.FIRST_SEED + i;
        List<Step> steps = rounds.round(seed);
        List<Resp> ours = Step.run(steps, holdfast);
        List<Resp> valkeys = Step.run(steps, valkey);
        boolean byValkey = Grammar.needsValkey(family);
        List<Resp> expected = byValkey ? valkeys : expected(steps, Step.run(steps, redis), valkeys);
        if (compare(seed, steps, ours, expected)) {
          ServerConnection judge = byValkey ? valkey : redis;
          List<Step> inventory = Rounds.inventory(judge);
          compare(seed, inventory, Step.run(inventory, holdfast), Step.run(inventory, judge));
        }
        countAgreement(steps, ours, valkeys);
      }
    }
    assertThat(differences).withFailMessage(() -> String.join("", differences.values())).isEmpty();
    assertThat((double) sameAsValkey / replies).isGreaterThan(LEAST_AGREEMENT_WITH_VALKEY);
  }

  private static List<Resp> expected(List<Step> steps, List<Resp> redis, List<Resp> valkey) {
    return IntStream.range(0, steps.size())
        .mapToObj(
            i ->
                ARGUMENTS_AS_VALKEY.contains(steps.get(i).words().getFirst())
                        && (isRefusal(redis.get(i)) || isRefusal(valkey.get(i)))
                    ? valkey.get(i)
                    : redis.get(i))
        .toList();
  }

  private static boolean isRefusal(Resp reply) {
    return reply instanceof Resp.Err error && error.code().equals("ERR");
  }

  /** Notes the first difference, since any later one may only follow from it. */
  private boolean compare(long seed, List<Step> steps, List<Resp> ours, List<Resp> theirs) {
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      if (!step.agree(ours.get(i), theirs.get(i))) {
        differences.putIfAbsent(
            step.words().getFirst(),
            "%nseed %d, step %d: %.300s%n  Holdfast: %.300s%n  The peer: %.300s%n  after:    %s"
                .formatted(seed, i, step, ours.get(i), theirs.get(i), history(steps, i)));
        return false;
      }
    }
    return true;
  }

  /** The last few commands that named the same first argument. */
  private static String history(List<Step> steps, int at) {
    List<String> words = steps.get(at).words();
    String key = words.get(Math.min(1, words.size() - 1));
    return steps.subList(0, at).reversed().stream()
        .filter(step -> step.words().contains(key))
        .limit(4)
        .map("%.100s"::formatted)
        .collect(joining(" <- "));
  }

  private void countAgreement(List<Step> steps, List<Resp> ours, List<Resp> valkeys) {
    replies += steps.size();
    sameAsValkey +=
        IntStream.range(0, steps.size())
            .filter(i -> steps.get(i).agree(unworded(ours.get(i)), unworded(valkeys.get(i))))
            .count();
  }

  /** Valkey has reworded many errors, and kept their codes. */
  private static Resp unworded(Resp reply) {
    return reply instanceof Resp.Err error ? new Resp.Err(error.code()) : reply;
  }

  @Test
  void drawsEveryDataCommandInTheTable() {
    Set<String> drawn = new HashSet<>();
    for (String family : Grammar.families()) {
      Rounds rounds = new Rounds(family);
      for (int i = 0; i < Rounds.COUNT; i++) {
        for (Step step : rounds.round(Rounds.FIRST_SEED + i)) {
          List<String> words = step.words();
          drawn.add(words.getFirst().toLowerCase(Locale.ROOT));
          drawn.add(words.stream().limit(2).collect(joining("|")).toLowerCase(Locale.ROOT));
        }
      }
    }
    List<String> missing =
        node.node().engine().table().families().stream()
            .flatMap(family -> family.commands().stream())
            .filter(command -> command.keys().any() || command.is(WRITE) || command.is(READONLY))
            .filter(command -> Stream.of(INTERNAL, ADMIN, PUBSUB).noneMatch(command::is))
            .map(Command::name)
            // A stand-alone Redis has none of these to compare with.
            .filter(name -> !name.startsWith("hf.") && !name.startsWith("cluster|"))
            .filter(name -> !drawn.contains(name))
            .toList();
    assertThat(missing).as("commands with no line in resources/differential").isEmpty();
  }
}
