package io.holdfast.node.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.differential.Transcript.Exchange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Plays the files of {@code resources/transcripts} to a node, and to Valkey to keep them true. */
class TranscriptsTest {
  @RegisterExtension final TestNode node = new TestNode();

  @Test
  void holdfastGivesEveryReply() throws IOException {
    check(node::connect, _ -> true);
  }

  @Test
  @Tag("peer")
  void valkeyGivesTheSame(@TempDir Path dir) throws IOException {
    try (Peer valkey = new Peer("valkey", "valkey-server", dir)) {
      check(valkey::connect, exchange -> !exchange.isOwn());
    }
  }

  @Test
  void everyCommandHasAReply() throws IOException {
    Set<String> answered =
        Transcript.all().stream()
            .flatMap(transcript -> transcript.exchanges().stream())
            .filter(exchange -> !exchange.resp2().matches("|\\.+|-ERR (wrong number|unknown).*"))
            .flatMap(TranscriptsTest::names)
            .collect(toSet());
    List<String> missing =
        node.node().engine().table().families().stream()
            .flatMap(family -> family.commands().stream())
            .filter(command -> !command.is(Flag.INTERNAL))
            .map(Command::name)
            .filter(name -> !answered.contains(name))
            .toList();
    assertThat(missing).as("commands with no reply in resources/transcripts").isEmpty();
  }

  @Test
  @EnabledIfSystemProperty(named = "record", matches = ".*")
  void recordMissingReplies(@TempDir Path dir) throws IOException {
    try (Peer valkey = new Peer("valkey", "valkey-server", dir)) {
      for (Transcript transcript : Transcript.all()) {
        transcript.fillIn(trueReplies(transcript, valkey, 2), trueReplies(transcript, valkey, 3));
      }
    }
  }

  private List<String> trueReplies(Transcript transcript, Peer valkey, int protocol) {
    try (ServerConnection ours = begin(node.connect(), protocol);
        ServerConnection theirs = begin(valkey.connect(), protocol)) {
      List<String> replies = new ArrayList<>();
      for (Exchange exchange : transcript.exchanges()) {
        String own = exchange.ask(ours);
        replies.add(exchange.isOwn() ? own : exchange.ask(theirs));
      }
      return replies;
    }
  }

  private static void check(Supplier<ServerConnection> server, Predicate<Exchange> isAsked)
      throws IOException {
    List<String> wrong = new ArrayList<>();
    for (Transcript transcript : Transcript.all()) {
      for (int protocol = 2; protocol <= 3; protocol++) {
        try (ServerConnection connection = begin(server.get(), protocol)) {
          for (Exchange exchange : transcript.exchanges().stream().filter(isAsked).toList()) {
            String reply = exchange.ask(connection);
            if (!exchange.accepts(protocol, reply)) {
              wrong.add(
                  "%n%s:%d, RESP%d: %s%n  expected %.300s%n  but got  %.300s"
                      .formatted(
                          transcript,
                          exchange.line(),
                          protocol,
                          exchange.command(),
                          exchange.expected(protocol),
                          reply));
            }
          }
        }
      }
    }
    assertThat(wrong).withFailMessage(() -> String.join("", wrong)).isEmpty();
  }

  private static ServerConnection begin(ServerConnection connection, int protocol) {
    connection.call("HELLO", protocol);
    connection.call("FLUSHALL");
    return connection;
  }

  /** What it would be called in the table as a command, and as a subcommand. */
  private static Stream<String> names(Exchange exchange) {
    List<String> words =
        exchange.words().stream()
            .limit(2)
            .map(word -> new String(word, ISO_8859_1).toLowerCase(Locale.ROOT))
            .toList();
    return Stream.of(words.getFirst(), String.join("|", words));
  }
}
