package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterEvent;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "events", description = "Show what has happened in the cluster, and follow it.")
public final class EventsVerb extends ClusterVerb {
  private static final int RECENT = 30;
  private static final Duration HOOK_LIMIT = Duration.ofMinutes(1);
  private static final Duration QUIET = Duration.ofSeconds(10);

  @Option(names = "--json", description = "Print one JSON object per line.")
  boolean json;

  @Option(
      names = "--since",
      paramLabel = "N",
      description =
          "Start after event N. Otherwise the last 30 come first, unless --exec is given.")
  @Nullable Long since;

  @Option(names = "--once", description = "Stop at the present, instead of following.")
  boolean once;

  @Option(
      names = "--exec",
      paramLabel = "COMMAND",
      description =
          "Run a shell command for each event, with HOLDFAST_EVENT_* variables and JSON on its input.")
  @Nullable String exec;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws IOException, InterruptedException {
    long present = cluster.status().lastEvent();
    long start = since != null ? since : exec != null ? present : Math.max(0, present - RECENT);
    if (start > present) {
      terminal.remark("the latest event is " + present + ", so none comes after " + start + " yet");
    }
    try (var follower = new EventFollower(cluster, start, terminal)) {
      boolean inTouch = true;
      while (!(once && follower.last() >= present) && !terminal.isClosed()) {
        Optional<ClusterEvent> event = follower.next(QUIET);
        if (event.isPresent()) {
          show(event.get(), terminal);
        } else if (once) {
          throw new Failure("lost the sentinels after event " + follower.last());
        } else {
          inTouch = checkTouch(cluster, terminal, inTouch);
        }
      }
    }
    return true;
  }

  private void show(ClusterEvent event, Terminal terminal)
      throws IOException, InterruptedException {
    terminal.print(json ? Json.text(event) : EventLine.dated(event, terminal));
    if (exec != null) {
      new EventHook(exec, HOOK_LIMIT, terminal).run(event);
    }
  }

  /** Silence should mean that nothing happened, so say when it means that nobody can tell. */
  private static boolean checkTouch(Cluster cluster, Terminal terminal, boolean wasInTouch)
      throws InterruptedException {
    try {
      cluster.status();
      if (!wasInTouch) {
        terminal.remark("a sentinel answers again");
      }
      return true;
    } catch (Failure _) {
      if (wasInTouch) {
        terminal.remark("no sentinel answers; still trying");
      }
      return false;
    }
  }
}
