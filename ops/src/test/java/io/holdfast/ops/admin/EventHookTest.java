package io.holdfast.ops.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.ops.terminal.Terminal;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterEvent;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventHookTest {
  private static final String NAME = "it's $(echo x) `echo y`";
  private static final ClusterEvent EVENT =
      new ClusterEvent(7, 1, "+sdown", "master " + NAME, new TreeMap<>(Map.of("shard", NAME)));

  private final StringWriter said = new StringWriter();
  private final Terminal terminal =
      new Terminal(new PrintWriter(said, true), new PrintWriter(said, true));

  @Test
  void fieldsArriveAsData(@TempDir Path dir) throws Exception {
    String command =
        "cd '" + dir + "'; echo \"$HOLDFAST_EVENT_NUMBER $HOLDFAST_EVENT_SHARD\" >vars; cat >json";

    new EventHook(command, Duration.ofMinutes(1), terminal).run(EVENT);

    assertThat(dir.resolve("vars")).hasContent("7 " + NAME);
    assertThat(Json.read(Files.readString(dir.resolve("json")), ClusterEvent.class))
        .isEqualTo(EVENT);
    assertThat(said.toString()).isEmpty();
  }

  @Test
  void aCommandThatFailsOrHangsIsReportedAndEnded() throws Exception {
    new EventHook("exit 3", Duration.ofMinutes(1), terminal).run(EVENT);
    new EventHook("exec sleep 60", Duration.ofMillis(50), terminal).run(EVENT);

    assertThat(said.toString())
        .contains("exited with 3 on event 7", "killed after 50 ms on event 7");
  }
}
