package io.holdfast.node.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.node.memory.Buffer;
import org.junit.jupiter.api.Test;

class ReplyTest {
  private static final int MB = 1 << 20;

  @Test
  void aReadThatOutgrowsTheSpareMemoryIsRefusedAndAWriteIsNot() {
    try (Buffer buffer = new Buffer()) {
      Reply reply =
          new Reply(buffer) {
            @Override
            long spareMemory() {
              return 200L * MB - buffer.size();
            }
          };
      reply.setRefusable(true);
      assertThatThrownBy(
              () -> {
                for (int i = 0; i < 300; i++) {
                  reply.bulkOfLength(MB);
                }
              })
          .hasMessageStartingWith("OOM the reply");
      assertThat(buffer.size()).isBetween(100L * MB, 200L * MB);

      reply.setRefusable(false);
      reply.bulkOfLength(100 * MB);
      assertThat(buffer.size()).isGreaterThan(200L * MB);
    }
  }
}
