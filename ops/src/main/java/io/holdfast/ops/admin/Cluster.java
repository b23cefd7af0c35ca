package io.holdfast.ops.admin;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.ops.config.Spelling;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.Tls;
import io.holdfast.protocol.resp.RespException;
import io.holdfast.sentinel.commands.OperatorProof;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.core.ShardView;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A running cluster, as an operator reaches it. */
public record Cluster(List<Address> sentinels, Credentials credentials) {
  public static final Duration TIMEOUT = Duration.ofSeconds(3);
  private static final Duration ELECTION_WAIT = Duration.ofSeconds(5);
  private static final Duration ORDER_TIMEOUT = Duration.ofSeconds(60);

  /** Once a sentinel that can decide has answered, how long the rest get to show a newer map. */
  private static final Duration STRAGGLER_WAIT = Duration.ofMillis(100);

  private static final Comparator<Answer> BEST_LAST =
      Comparator.comparing(Answer::canDecide)
          .thenComparingLong(answer -> answer.status.map().version())
          .thenComparing(answer -> !answer.status.behind());

  private sealed interface Outcome {}

  private record Answer(Address from, Status status) implements Outcome {
    boolean canDecide() {
      return status.waiting() == null;
    }

    boolean isCurrent() {
      return canDecide() && !status.behind();
    }
  }

  private record Silence(String why) implements Outcome {}

  /** The view of the best-informed sentinel. Throws {@link Failure} if none answers. */
  public Status status() throws InterruptedException {
    return best().status;
  }

  /** The same once an election that is under way has ended, or after some seconds of none. */
  Status statusAfterElection() throws InterruptedException {
    Deadline deadline = Deadline.after(ELECTION_WAIT);
    Answer answer = best();
    while (!answer.canDecide() && !deadline.hasPassed()) {
      Thread.sleep(STRAGGLER_WAIT);
      answer = best();
    }
    return answer.status;
  }

  ServerConnection openSentinel() throws InterruptedException {
    return open(best().from, TIMEOUT);
  }

  /** Gives an order that the password allows. It is sent once: a repeat might act twice. */
  public void order(List<?> words) throws InterruptedException {
    try (ServerConnection sentinel = open(best().from, ORDER_TIMEOUT)) {
      send(sentinel, words);
    }
  }

  /** Gives an order that takes the cluster secret. */
  public void orderWithSecret(List<?> words) throws InterruptedException {
    try (ServerConnection sentinel = open(best().from, ORDER_TIMEOUT)) {
      OperatorProof.present(sentinel, credentials);
      send(sentinel, words);
    }
  }

  private static void send(ServerConnection sentinel, List<?> words) {
    try {
      sentinel.call(words.toArray());
    } catch (UncheckedIOException e) {
      throw new Failure(
          "lost the sentinel at " + e.getMessage() + "; holdfast status shows whether it acted", e);
    }
  }

  /** Connects to a node or a sentinel, and logs in: with the old password, if it has no other. */
  public ServerConnection open(Address address, Duration timeout) {
    try {
      return open(address, timeout, credentials.hasPassword() ? credentials.password() : null);
    } catch (ServerException e) {
      if (credentials.oldPassword().isEmpty() || !e.code().equals("WRONGPASS")) {
        throw e;
      }
      return open(address, timeout, credentials.oldPassword());
    }
  }

  private ServerConnection open(Address address, Duration timeout, @Nullable String password) {
    return ServerConnection.open(
        credentials.socket(), address.host(), address.port(), timeout, password);
  }

  /** The shard called {@code name}. Throws {@link Failure} if there is none. */
  static ShardView shard(Status status, String name) {
    var names = status.map().shards().keySet();
    String known = names.isEmpty() ? "no node has joined" : "there is " + String.join(", ", names);
    return status.shards().stream()
        .filter(view -> view.shard().name().equals(name))
        .findAny()
        .orElseThrow(
            () ->
                new Failure(
                    "no shard is called '" + name + "'" + Spelling.hint(name, names, known)));
  }

  /** Asks all at once, so that a frozen sentinel costs no wait. */
  private Answer best() throws InterruptedException {
    BlockingQueue<Outcome> outcomes = new LinkedBlockingQueue<>();
    sentinels.forEach(address -> Thread.startVirtualThread(() -> outcomes.add(ask(address))));
    List<Answer> answers = new ArrayList<>();
    List<Silence> silences = new ArrayList<>();
    for (int left = sentinels.size(); left > 0; left--) {
      Duration wait =
          answers.stream().anyMatch(Answer::isCurrent) ? STRAGGLER_WAIT : TIMEOUT.multipliedBy(4);
      switch (outcomes.poll(wait.toMillis(), TimeUnit.MILLISECONDS)) {
        case Answer answer -> answers.add(answer);
        case Silence silence -> silences.add(silence);
        case null -> left = 0;
      }
    }
    return answers.stream().max(BEST_LAST).orElseThrow(() -> unreachable(silences));
  }

  private Outcome ask(Address address) {
    try (ServerConnection sentinel = open(address, TIMEOUT)) {
      byte[] json = sentinel.call("HOLDFAST", "STATUS").asBytes();
      return new Answer(address, Json.read(json, Status.class));
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof SSLException refusal) {
        return new Silence("TLS failed: " + Tls.reason(refusal));
      }
      return new Silence(String.valueOf(e.getMessage()).replace(address + ": ", ""));
    } catch (ServerException e) {
      return new Silence(
          switch (e.code()) {
            case "NOAUTH" -> "it needs a password: set HOLDFAST_PASSWORD";
            case "WRONGPASS" -> "the password is wrong";
            default -> "it answered " + e.getMessage();
          });
    } catch (RespException | IllegalArgumentException e) {
      return new Silence("it is not a Holdfast sentinel");
    }
  }

  private Failure unreachable(List<Silence> silences) {
    String where = sentinels.stream().map(Address::toString).collect(Collectors.joining(", "));
    String why = silences.stream().map(Silence::why).distinct().collect(Collectors.joining("; "));
    return new Failure(
        "no sentinel answers at %s (%s). Is the cluster running, and is --sentinels right?%s"
            .formatted(
                where, why, credentials.tls() == null ? " With TLS, give --tls-ca-file." : ""));
  }
}
