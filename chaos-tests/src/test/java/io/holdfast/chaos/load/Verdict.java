package io.holdfast.chaos.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** What the clients of a {@link Workload} saw. */
public record Verdict(
    long operations,
    long unknownOutcomes,
    List<String> violations,
    long lostWrites,
    long reads,
    long staleReads) {

  public void assertSafe() {
    assertThat(violations.isEmpty() && lostWrites == 0 && staleReads == 0)
        .withFailMessage("%s%n%s", this, violations.stream().findFirst().orElse(""))
        .isTrue();
    assertThat(List.of(operations, reads)).as("%s", this).doesNotContain(0L);
  }

  @Override
  public String toString() {
    return "%d operations (%d of unknown outcome): %d keys not linearizable; %d acknowledged increments lost; %d of %d reads stale"
        .formatted(operations, unknownOutcomes, violations.size(), lostWrites, staleReads, reads);
  }
}
