package io.holdfast.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StartTest {
  @Test
  void aSentinelThatShowsADecisionDoesNotSayThatItHasNoLeader(@TempDir Path root) throws Exception {
    try (TestCluster cluster = new TestCluster(root, 1)) {
      TestCluster.Seat only = cluster.sentinels.getFirst();
      only.start();
      Status first;
      do {
        Thread.sleep(1); // The fault was a tick's lag, which a slower poll would miss.
        first = only.process.monitoring().status();
      } while (!first.map().founded());

      assertThat(first.waiting()).isNull();
      assertThat(first.sentinels()).singleElement().matches(Status.Voter::leader);
    }
  }
}
