package io.holdfast.node.stats;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.session.Push;
import io.holdfast.node.session.Session;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/** The clients that have sent MONITOR, each of which gets a line for every command. */
public final class Monitors {
  private static final int MOST_WORDS = 1024;
  private static final int LONGEST_WORD = 1024;
  private static final String SPECIAL = "\\\"\n\r\t\007\b";
  private static final String ESCAPES = "\\\"nrtab";
  private static final byte[] SIMPLE_STRING = {'+'};

  private final Set<Session> watchers = new CopyOnWriteArraySet<>();

  private final class Watching implements Session.State {
    private final Session session;

    Watching(Session session) {
      this.session = session;
      session.listening.setMonitoring(true);
      watchers.add(session);
    }

    @Override
    public void discard() {
      watchers.remove(session);
      session.listening.setMonitoring(false);
    }
  }

  public void add(Session session) {
    session.state(Watching.class, () -> new Watching(session));
  }

  boolean isWatched() {
    return !watchers.isEmpty();
  }

  void show(Session sender, Command command, Args args, boolean inScript) {
    if (isWatched() && !command.is(Flag.ADMIN)) {
      byte[] line = line(sender, command, args, inScript);
      Push message = new Push(SIMPLE_STRING, line, 0);
      for (Session watcher : watchers) {
        if (watcher.options.repliesToSkip == 0) { // These lines count as replies for CLIENT REPLY.
          watcher.link.push(message);
        }
      }
    }
  }

  private static byte[] line(Session sender, Command command, Args args, boolean inScript) {
    Instant now = Instant.now();
    String micros = Integer.toString(1_000_000 + now.getNano() / 1000).substring(1);
    StringBuilder line = new StringBuilder();
    line.append(now.getEpochSecond()).append('.').append(micros);
    line.append(" [").append(sender.db).append(' ');
    line.append(inScript ? "lua" : sender.link.remoteAddress()).append(']');
    for (String word : ShownRequest.of(command, args, MOST_WORDS, LONGEST_WORD)) {
      quote(word, line.append(' '));
    }
    return line.append("\r\n").toString().getBytes(US_ASCII);
  }

  private static void quote(String word, StringBuilder line) {
    line.append('"');
    for (int i = 0; i < word.length(); i++) {
      char c = word.charAt(i);
      int special = SPECIAL.indexOf(c);
      if (special >= 0) {
        line.append('\\').append(ESCAPES.charAt(special));
      } else if (c < ' ' || c > '~') {
        line.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
      } else {
        line.append(c);
      }
    }
    line.append('"');
  }
}
