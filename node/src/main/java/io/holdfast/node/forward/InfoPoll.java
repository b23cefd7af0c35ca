package io.holdfast.node.forward;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Command;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.cluster.Shard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * One proxy worker's way to bring {@link ClusterInfo} up to date before a client's INFO runs.
 *
 * <p>Clients send INFO to see whether a server is ready, so a shard that is down must neither fail
 * it nor hold it for long. Each shard has at most one question outstanding, which all clients
 * share, and nobody waits for one that is overdue.
 */
final class InfoPoll {
  private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(500);

  /** INFO, on its way to one master and back. */
  final class Question {
    private final String shard;
    private final long askedAt = System.nanoTime();
    private final List<Session.Link> waiting = new ArrayList<>();
    private boolean finished;

    private Question(String shard) {
      this.shard = shard;
    }

    /** Whether it is still worth waiting for. */
    boolean isAwaited() {
      boolean overdue = !finished && System.nanoTime() - askedAt > PATIENCE;
      if (overdue) {
        cluster.missed(shard);
      }
      return !finished && !overdue;
    }

    void finished(Request request) {
      if (request.state == Request.State.ANSWERED) {
        cluster.heard(shard, new String(request.bytes.toBytes(), ISO_8859_1));
      } else {
        cluster.missed(shard);
      }
      finished = true;
      outstanding.remove(shard);
      waiting.forEach(Session.Link::wake);
    }
  }

  private final Forwarder forwarder;
  private final ClusterInfo cluster;
  private final Map<String, Question> outstanding = new HashMap<>();

  InfoPoll(Forwarder forwarder, ClusterInfo cluster) {
    this.forwarder = forwarder;
    this.cluster = cluster;
  }

  /** Asks every master. The client is woken by each answer. */
  List<Question> ask(Command info, Session.Link client) {
    List<Question> questions = new ArrayList<>();
    for (Shard shard : forwarder.routes().owners()) {
      Question question = outstanding.get(shard.name());
      if (question == null) {
        question = send(info, shard.name());
      }
      if (question.isAwaited()) {
        question.waiting.add(client);
        questions.add(question);
      }
    }
    return questions;
  }

  private Question send(Command info, String shard) {
    Question question = new Question(shard);
    outstanding.put(shard, question);
    Request request = forwarder.request(info);
    request.shard = shard;
    request.question = question;
    request.open(2, 0, 0);
    request.addWord(info.name());
    ClusterInfo.SECTIONS.forEach(request::addWord);
    forwarder.send(request);
    return question;
  }
}
