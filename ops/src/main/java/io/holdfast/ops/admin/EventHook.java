package io.holdfast.ops.admin;

import io.holdfast.ops.config.Settings;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterEvent;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * The command of {@code events --exec}. An event reaches it in variables and on standard input,
 * never in the command's text, so no name in the cluster can become shell code.
 */
record EventHook(String command, Duration limit, Terminal terminal) {
  void run(ClusterEvent event) throws IOException, InterruptedException {
    var builder =
        new ProcessBuilder("/bin/sh", "-c", command)
            .redirectOutput(Redirect.INHERIT)
            .redirectError(Redirect.INHERIT);
    Map<String, String> facts = new HashMap<>(event.fields());
    facts.put("number", Long.toString(event.number()));
    facts.put("time", Long.toString(event.timeMillis()));
    facts.put("name", event.name());
    facts.put("payload", event.payload());
    facts.forEach(
        (name, value) ->
            builder.environment().put(Settings.variable("event-" + name), Text.printable(value)));
    Process process = builder.start();
    try (OutputStream input = process.getOutputStream()) {
      input.write(Json.bytes(event));
      input.write('\n');
    } catch (IOException _) {
      // It ended without reading, which it may.
    }
    if (!process.waitFor(limit)) {
      var descendants = process.descendants().toList();
      process.destroyForcibly();
      descendants.forEach(ProcessHandle::destroyForcibly);
      terminal.remark(
          "--exec was killed after " + Text.duration(limit) + " on event " + event.number());
    } else if (process.exitValue() != 0) {
      terminal.remark("--exec exited with " + process.exitValue() + " on event " + event.number());
    }
  }
}
