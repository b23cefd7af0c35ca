package io.holdfast.ops.load;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Predicate;

/** The marks that loads have left on a cluster's shards. */
public final class Marks {
  /** Begins the mark of a load that a command's failure has stopped. The cause follows. */
  static final String FAILED = "!";

  private Marks() {}

  /** The loads that can be taken up again, by name: every shard has them, and none has lost any. */
  public static Map<String, Progress> resumable(Destination destination)
      throws InterruptedException {
    List<Map<String, String>> shards = destination.askEach(Marks::read);
    Map<String, Progress> loads = new HashMap<>();
    for (String name : shards.getFirst().keySet()) {
      List<Progress> found = new ArrayList<>();
      for (Map<String, String> marks : shards) {
        String mark = marks.getOrDefault(name, FAILED);
        if (!mark.startsWith(FAILED)) {
          found.add(parse(mark));
        }
      }
      LongSummaryStatistics batches = found.stream().mapToLong(Progress::batch).summaryStatistics();
      if (found.size() == shards.size() && batches.getMax() - batches.getMin() <= 1) {
        loads.put(name, found.stream().reduce(Progress::merge).orElseThrow());
      }
    }
    return loads;
  }

  /** Removes marks, after which their loads cannot go on and keys expire again. */
  public static void remove(Destination destination, Predicate<String> names)
      throws InterruptedException {
    destination.askEach(
        server ->
            read(server).keySet().stream()
                .filter(names)
                .map(name -> server.call("HF.ENDIMPORT", name))
                .toList());
  }

  static Map<String, String> read(ServerConnection server) {
    Map<String, String> marks = new HashMap<>();
    List<Resp> words = server.call("HF.IMPORTS").asList();
    for (int i = 0; i < words.size(); i += 2) {
      marks.put(words.get(i).asText(), words.get(i + 1).asText());
    }
    return marks;
  }

  static Progress parse(String mark) {
    Progress progress = Json.read(mark, Progress.class);
    if (progress.version() != Progress.VERSION) {
      throw new Failure("a later release of holdfast is importing into this cluster");
    }
    return progress;
  }
}
