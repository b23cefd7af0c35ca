package io.holdfast.node.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.resp.InlineCommand;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One family's commands and the replies that they must get. {@code resources/transcripts/README.md}
 * describes the format.
 */
record Transcript(Path file, List<Exchange> exchanges) {
  private static final String PROMPT = "> ";
  private static final String OWN_PROMPT = "holdfast> ";
  private static final String RESP3 = "resp3: ";

  /**
   * A command and its reply in each protocol, both empty if none is written down yet.
   *
   * @param line counts from 1
   * @param isOwn Valkey lacks the command or answers otherwise, and is not asked
   */
  record Exchange(int line, boolean isOwn, String command, String resp2, String resp3) {
    List<byte[]> words() {
      return InlineCommand.split(command.getBytes(ISO_8859_1), 0, command.length());
    }

    String expected(int protocol) {
      return protocol == 2 ? resp2 : resp3;
    }

    boolean accepts(int protocol, String reply) {
      return reply.matches(
          Pattern.quote(expected(protocol))
              .replace("...", "\\E.*\\Q")
              .replace("<integer>", "\\E-?\\d+\\Q"));
    }

    /** Returns the server's reply, written as in a transcript. */
    String ask(ServerConnection server) {
      server.send(words().toArray());
      return server.poll(Duration.ofSeconds(30)).map(Transcript::show).orElse("(no reply)");
    }
  }

  static List<Transcript> all() throws IOException {
    Path folder =
        Path.of(System.getProperty("holdfast.root"), "node/src/test/resources/transcripts");
    List<Transcript> all = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(f -> f.toString().endsWith(".txt")).sorted().toList()) {
        all.add(read(file));
      }
    }
    return all;
  }

  private static Transcript read(Path file) throws IOException {
    List<String> lines = Files.readAllLines(file, ISO_8859_1);
    List<Exchange> exchanges = new ArrayList<>();
    int next = 0;
    while (next < lines.size()) {
      String line = lines.get(next++);
      if (isCommand(line)) {
        int number = next;
        String resp2 = next < lines.size() && isReply(lines.get(next)) ? lines.get(next++) : "";
        boolean differs = next < lines.size() && lines.get(next).startsWith(RESP3);
        String resp3 = differs ? lines.get(next++).substring(RESP3.length()) : resp2;
        String command = line.substring(line.indexOf(PROMPT) + PROMPT.length());
        exchanges.add(new Exchange(number, line.startsWith(OWN_PROMPT), command, resp2, resp3));
      } else if (isReply(line)) {
        throw new IOException(file + ":" + next + ": a reply with no command");
      }
    }
    return new Transcript(file, exchanges);
  }

  private static boolean isCommand(String line) {
    return line.startsWith(PROMPT) || line.startsWith(OWN_PROMPT);
  }

  private static boolean isReply(String line) {
    return !isCommand(line) && !line.isBlank() && !line.startsWith("#");
  }

  /** Writes these replies, one for each exchange, under the commands that have none. */
  void fillIn(List<String> resp2, List<String> resp3) throws IOException {
    List<String> lines = new ArrayList<>(Files.readAllLines(file, ISO_8859_1));
    for (int i = exchanges.size() - 1; i >= 0; i--) {
      if (exchanges.get(i).resp2().isEmpty()) {
        if (!resp3.get(i).equals(resp2.get(i))) {
          lines.add(exchanges.get(i).line(), RESP3 + resp3.get(i));
        }
        lines.add(exchanges.get(i).line(), resp2.get(i));
      }
    }
    Files.write(file, lines, ISO_8859_1);
  }

  private static String show(Resp reply) {
    return switch (reply) {
      case Resp.Simple(String text) -> "+" + text;
      case Resp.Err(String message) -> "-" + message;
      case Resp.Int(long value) -> Long.toString(value);
      case Resp.Bulk(byte[] bytes) -> quote(new String(bytes, ISO_8859_1));
      case Resp.Nil nil -> nil == Resp.Nil.BULK ? "nil" : "nil array";
      case Resp.Real _ -> "double " + reply.asText();
      case Resp.Bool(boolean value) -> Boolean.toString(value);
      case Resp.BigNumber _ -> "big " + reply.asText();
      case Resp.Verbatim(String format, String text) -> format + " " + quote(text);
      case Resp.Array(List<Resp> items) -> show(items);
      case Resp.Members(List<Resp> items) -> "set " + show(items);
      case Resp.Push(List<Resp> items) -> "push " + show(items);
      case Resp.Pairs(List<Resp> items) ->
          IntStream.range(0, items.size() / 2)
              .mapToObj(i -> show(items.get(2 * i)) + ": " + show(items.get(2 * i + 1)))
              .collect(joining(", ", "{", "}"));
    };
  }

  private static String show(List<Resp> items) {
    return items.stream().map(Transcript::show).collect(joining(", ", "[", "]"));
  }

  private static String quote(String text) {
    return '"' + Step.escape(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  @Override
  public String toString() {
    return file.getFileName().toString();
  }
}
