package io.holdfast.ops.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.ops.admin.VerifyVerb.Digest;
import io.holdfast.ops.admin.VerifyVerb.Missing;
import io.holdfast.ops.admin.VerifyVerb.Verdict;
import org.junit.jupiter.api.Test;

/** A real replica cannot be made to diverge, so the comparison is tested here. */
class VerifyTest {
  private static final Digest MASTER = new Digest(3, "aa");

  @Test
  void bothTheCountAndTheDigestMustMatch() {
    assertThat(VerifyVerb.compare(MASTER, new Digest(3, "aa"))).isEqualTo(Verdict.SAME);
    assertThat(VerifyVerb.compare(MASTER, new Digest(3, "ab"))).isEqualTo(Verdict.DIFFERENT);
    assertThat(VerifyVerb.compare(MASTER, new Digest(2, "aa"))).isEqualTo(Verdict.DIFFERENT);
  }

  @Test
  void twoMissingDigestsAreNoMatch() {
    assertThat(VerifyVerb.compare(new Missing("late"), new Missing("late")))
        .isEqualTo(Verdict.UNKNOWN);
    assertThat(VerifyVerb.compare(new Missing("late"), MASTER)).isEqualTo(Verdict.UNKNOWN);
  }
}
