package io.holdfast.node.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CommitPointTest {
  private final CommitPoint commits = new CommitPoint();
  private final CommitPoint.Acks first = commits.newReplica();
  private final CommitPoint.Acks second = commits.newReplica();

  @Test
  void theSlowestAwaitedReplicaSetsTheCommitOffset() {
    commits.await(List.of(first, second));
    assertThat(first.acknowledge(20)).isFalse();
    assertThat(second.acknowledge(10)).isTrue();
    assertThat(second.acknowledge(5)).isFalse();
    assertThat(commits.committed()).isEqualTo(10);

    assertThat(commits.await(List.of(first))).isTrue();
    assertThat(second.waitedFor()).isFalse();
    assertThat(commits.committed()).isEqualTo(20);

    commits.await(List.of());
    assertThat(commits.committed()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void noAcknowledgementIsMissedBetweenThreads() {
    commits.await(List.of(first, second));
    Stream.of(first, second)
        .parallel()
        .forEach(acks -> LongStream.rangeClosed(1, 100_000).forEach(acks::acknowledge));
    assertThat(commits.committed()).isEqualTo(100_000);
  }
}
