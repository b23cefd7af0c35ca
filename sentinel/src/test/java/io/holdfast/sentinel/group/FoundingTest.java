package io.holdfast.sentinel.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.sentinel.raft.Voters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class FoundingTest {
  private static final List<String> ALL = List.of("a", "b", "c");
  private static final Charter OLD = new Charter(UUID.randomUUID(), List.of("c", "x", "y"), null);

  @Test
  void theLowestIdFoundsOnceAllAgreeOnWhoTheyAre() {
    Introduction[] agreed = {blank("a", ALL), blank("b", ALL), blank("c", ALL)};
    assertThat(((Founding.Enter) next("a", agreed)).charter().founders()).isEqualTo(ALL);
    assertThat(next("b", agreed)).isInstanceOf(Founding.Wait.class);
  }

  @Test
  void aMajorityOfBlankSentinelsIsNotEnough() {
    assertThat(next("a", blank("a", ALL), blank("b", ALL))).isInstanceOf(Founding.Wait.class);
    assertThat(next("a", blank("a", ALL), blank("b", ALL), member("c", OLD, false)))
        .isInstanceOf(Founding.Wait.class);
  }

  @Test
  void aGroupIsEnteredThroughItsLeaderOrAsOneOfItsFounders() {
    assertThat(next("a", member("c", OLD, true))).isEqualTo(new Founding.Enter(OLD));
    assertThat(next("x", member("c", OLD, false))).isEqualTo(new Founding.Enter(OLD));
  }

  @Test
  void listsThatDisagreeOrLeaveThisSentinelOutAreNamed() {
    assertThat(next("a", blank("a", ALL), blank("b", List.of("b", "c")), blank("c", ALL)))
        .isEqualTo(new Founding.Wait("b:1 has a different --sentinels list"));
    assertThat(next("d", blank("a", ALL), blank("b", ALL), blank("c", ALL)))
        .isInstanceOf(Founding.Quit.class);
  }

  @Test
  void aGroupIsNotLostWhileMostOfItsVotersAnswerEvenToAnOutsider() {
    Voters voters = new Voters(OLD.founders(), List.of(), 0);
    Introduction x =
        new Introduction(
            contact("x"),
            OLD,
            List.of(),
            false,
            false,
            voters,
            List.of(),
            null,
            FormatLevel.HIGHEST);
    assertThat(Founding.majorityAnswers(List.of(blank("a", ALL), blank("b", ALL), x))).isFalse();
    assertThat(Founding.majorityAnswers(List.of(blank("a", ALL), x, member("y", OLD, false))))
        .isTrue();
  }

  private static Founding.Step next(String self, Introduction... answered) {
    Map<Address, Introduction> answers = new HashMap<>();
    for (Introduction introduction : answered) {
      answers.put(introduction.self().address(), introduction);
    }
    return Founding.next(
        contact(self), ALL.stream().map(id -> contact(id).address()).toList(), answers);
  }

  private static Introduction blank(String id, List<String> cofounders) {
    return new Introduction(
        contact(id),
        null,
        cofounders,
        false,
        false,
        Voters.NONE,
        List.of(),
        null,
        FormatLevel.HIGHEST);
  }

  private static Introduction member(String id, Charter charter, boolean leader) {
    return new Introduction(
        contact(id),
        charter,
        List.of(),
        false,
        leader,
        Voters.NONE,
        List.of(),
        null,
        FormatLevel.HIGHEST);
  }

  private static Contact contact(String id) {
    return new Contact(id, 1, new Address(id, 1), new Address(id, 2));
  }
}
