package io.holdfast.node.commands.strings;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.log.LogCursor;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.Mem;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** These need no format level, since a replica of the first release can replay what they log. */
class OldFormsTest {
  @RegisterExtension final TestNode node = new TestNode();

  @Test
  void conditionalWritesAreLoggedAsSetAndDel() {
    ReplicationLog log = node.node().engine().log();
    ServerConnection client = node.connect();
    StringBuilder logged = new StringBuilder();
    try (LogCursor cursor = log.open("test")) {
      Stream.of(
              "MSETEX 2 a 1 b 2 NX EXAT 4000000000",
              "SET a 3 IFEQ 1 KEEPTTL",
              "SET a never IFEQ 1",
              "DELIFEQ b 2")
          .forEach(line -> client.call((Object[]) line.split(" ")));
      log.read(
          cursor.offset(),
          log.tail(),
          (address, length) -> logged.append(new String(Mem.toBytes(address, length), US_ASCII)));
    }
    assertThat(logged.toString().replaceAll("[*$]\\d+\r\n", "").replace("\r\n", " "))
        .containsSubsequence(
            "SET a 1 PXAT 4000000000000 SET b 2 PXAT 4000000000000", "SET a 3 KEEPTTL", "DEL b")
        .doesNotContain("IFEQ", "MSETEX", "never");
  }
}
