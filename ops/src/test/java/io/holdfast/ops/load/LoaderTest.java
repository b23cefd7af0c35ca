package io.holdfast.ops.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.ops.Servers;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class LoaderTest extends Servers {
  private static final BitSet EVERY_SLOT = SlotRange.toBits(List.of(SlotRange.ALL));
  private static final int COUNTERS = 40;

  private final CommandBuffer command = new CommandBuffer();

  @Test
  void eachCommandRunsOnceThroughHandoversAndASlotMove() throws Exception {
    startCluster("a", "a");
    var faults =
        new FutureTask<>(
            () -> {
              succeed("failover", "a");
              target = connect(join("b"));
              succeed("rebalance");
              return succeed("failover", "a");
            });
    int rounds = 0;
    try (Loader loader = Loader.into(destination())) {
      for (Thread.ofPlatform().start(faults); !faults.isDone(); rounds++) {
        for (int i = 0; i < COUNTERS; i++) {
          int slot = i % 2 == 0 ? Slots.of("n" + i) : Loader.ANY_SLOT;
          command.begin("INCR").word("n" + i).addTo(loader, 0, slot);
        }
        Thread.sleep(2);
      }
      faults.get();
      loader.finish();
    }

    for (int i = 0; i < COUNTERS; i++) {
      assertThat(target.call("GET", "n" + i).asText()).isEqualTo("" + rounds);
    }
    assertThat(Marks.resumable(destination())).isEmpty();
  }

  @Test
  void aKeyIsHiddenButKeptPastItsTimeWhileALoadCouldExtendIt() throws Exception {
    startNode();
    try (Loader loader = Loader.named(destination(), "mine", EVERY_SLOT)) {
      loader.runAt(1000);
      command
          .begin("SET")
          .word("session")
          .word(1)
          .word("PX")
          .word(10)
          .addTo(loader, 0, Loader.ANY_SLOT);
      loader.finish();
      assertThat(target.call("EXISTS", "session").asLong()).isZero();

      command.begin("PERSIST").word("session").addTo(loader, 0, Loader.ANY_SLOT);
      loader.finish();
    }

    assertThat(target.call("GET", "session").asText()).isEqualTo("1");
  }

  @Test
  void aResumedLoadSkipsWhatItHasAndAFailureEndsItForGood() throws Exception {
    startNode();
    try (Loader loader = Loader.named(destination(), "mine", EVERY_SLOT)) {
      command.begin("INCR").word("n").addTo(loader, 0, Loader.ANY_SLOT);
      loader.finish();
    }
    try (Loader loader = Loader.named(destination(), "mine", EVERY_SLOT)) {
      command.begin("INCR").word("n").addTo(loader, 0, Loader.ANY_SLOT);
      command.begin("INCR").word("n").addTo(loader, 0, Loader.ANY_SLOT);
      command.begin("SHUTDOWN").addTo(loader, 0, Loader.ANY_SLOT);

      assertThatThrownBy(loader::finish).hasMessageContaining("'shutdown' cannot be imported");
    }

    assertThat(target.call("GET", "n").asText()).isEqualTo("2");
    assertThat(Marks.resumable(destination())).isEmpty();
  }
}
