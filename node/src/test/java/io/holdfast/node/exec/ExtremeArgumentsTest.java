package io.holdfast.node.exec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Repeats;
import io.holdfast.node.memory.Buffer;
import io.holdfast.protocol.resp.Resp;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Arguments at the ends of their range. The errors are those of Valkey 9.1. */
class ExtremeArgumentsTest {
  private static final String NOT_INTEGER = "ERR value is not an integer or out of range";

  @RegisterExtension final TestNode node = new TestNode();

  private ServerConnection client;

  @BeforeEach
  void fill() {
    client = node.connect();
    client.call("HSET", "h", "a", 1);
    client.call("SADD", "s", "a");
    client.call("ZADD", "z", 1, "a");
    client.call("RPUSH", "l", "a");
  }

  @Test
  void areRefusedAsValkeyRefusesThem() {
    assertRefused("GETEX absent EX 0", "ERR invalid expire time in 'getex' command");
    assertRefused("GETEX absent PX 9223372036854775808", NOT_INTEGER);
    assertRefused("BITCOUNT absent 0 9223372036854775808", NOT_INTEGER);
    assertRefused("BITPOS absent 0 9223372036854775808", NOT_INTEGER);
    assertRefused(
        "LREM l -9223372036854775808 a",
        "ERR value is out of range, value must between -9223372036854775807 and 9223372036854775807");
    assertRefused("WAIT 0 9223372036854775807", "ERR timeout is out of range");
    assertRefused("SCAN -1", "ERR invalid cursor");
    assertRefused("HSCAN h -9223372036854775808", "ERR invalid cursor");
    assertRefused("BLPOP l 1e309", "ERR timeout is out of range");
    assertRefused("BLPOP l -1e309", "ERR timeout is negative");
    assertRefused("BLPOP l 1e5000", "ERR timeout is not a float or out of range");
    assertThat(client.call("BLPOP", "absent", "1e-400").isNil()).isTrue();
  }

  @Test
  void aNumberOfManyKilobytesIsNone() {
    assertRefused("ZADD z 1." + "0".repeat(100_000) + " a", "ERR value is not a valid float");
    assertRefused("ZCOUNT z 0 " + "1".repeat(100_000), "ERR min or max is not a float");
  }

  @Test
  void aReplyThatCouldNeverEndIsRefused() {
    for (String command : new String[] {"HRANDFIELD h", "SRANDMEMBER s", "ZRANDMEMBER z"}) {
      assertThat(send(command + " -9223372036854775807"))
          .isEqualTo(new Resp.Err("ERR the reply would be longer than 1073741824 bytes"));
      assertThat(((Resp.Aggregate) send(command + " -100")).items())
          .hasSize(100)
          .containsOnly(client.call("ECHO", "a"));
    }
  }

  @Test
  void itIsRefusedBeforeAnyOfItIsWritten() {
    try (Buffer buffer = new Buffer()) {
      Reply reply = new Reply(buffer);
      assertThatThrownBy(() -> Repeats.expect(reply, 160_000_000, 1, () -> reply.bulk("a")))
          .hasMessageContaining("the reply would be longer");
      assertThat(buffer.capacity()).isLessThan(4096);
    }
  }

  private void assertRefused(String command, String error) {
    assertThat(send(command)).as("%.60s", command).isEqualTo(new Resp.Err(error));
  }

  private Resp send(String command) {
    return client.tryCall((Object[]) command.split(" "));
  }
}
