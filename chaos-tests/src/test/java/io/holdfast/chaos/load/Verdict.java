package io.holdfast.chaos.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** What the clients of a {@link Workload} saw. */
public record Verdict(
    long operations,
    long unknownOutcomes,
    List<String> violations,
    long lostWrites,
    long reads,
    long staleReads,
    List<Finding> findings) {

  /** The same, with what other {@link Audited} loads found. */
  public Verdict with(List<Finding> others) {
    return new Verdict(
        operations, unknownOutcomes, violations, lostWrites, reads, staleReads, others);
  }

  public void assertSafe() {
    assertThat(violations.isEmpty() && lostWrites == 0 && staleReads == 0)
        .withFailMessage("%s%n%s", this, violations.stream().findFirst().orElse(""))
        .isTrue();
    assertThat(List.of(operations, reads)).as("%s", this).doesNotContain(0L);
    assertThat(findings)
        .allSatisfy(finding -> assertThat(finding.faults()).as("%s", finding).isEmpty());
  }

  @Override
  public String toString() {
    return "%d operations (%d of unknown outcome): %d keys not linearizable; %d acknowledged increments lost; %d of %d reads stale"
            .formatted(
                operations, unknownOutcomes, violations.size(), lostWrites, staleReads, reads)
        + findings.stream().map(finding -> "\n" + finding).collect(joining());
  }
}
