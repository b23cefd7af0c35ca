package io.holdfast.node.rdb;

import static io.holdfast.node.rdb.Samples.dump;
import static io.holdfast.node.rdb.Samples.hex;
import static io.holdfast.node.rdb.Samples.slice;
import static io.holdfast.node.rdb.Samples.value;
import static io.holdfast.node.rdb.Samples.withFooter;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.node.rdb.RdbException.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DumpPayloadTest {
  private static final String ID = "0000000000000001 0000000000000001";
  private static final String TIME = "0000000000000000";

  /** A stream's node that holds the entry 1-1. */
  private static final String NODE =
      "10 ID 1c 1c000000 0a00 0101 0001 0101 816102 0001 0201 0001 0001 0101 0401 ff";

  /** A stream with no entries, up to its count of groups. */
  private static final String DRAINED = "0f 00 00 0101";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          00 0161 00                                              | goes on after its value
          01 00                                                   | is empty
          12 01 02 07 07000000 0000 ff                            | is empty
          02 02 0131 c001                                         | member "1" appears twice
          0b 0c 02000000 02000000 0100 0100                       | member "1" appears twice
          03 02 0161 0131 0161 0132                               | member "a" appears twice
          04 02 0161 0131 0161 0132                               | field "a" appears twice
          03 01 0161 fd                                           | score is not a number
          05 01 0161 000000000000f87f                             | score is not a number
          11 0f 0f000000 0200 816102 836e616e04 ff                | score is not a number
          10 0a 0a000000 0100 816102 ff                           | lacks an element
          14 0a 0a000000 0100 856102 ff                           | runs past its end
          0b 0a 02000000 02000000 0100                            | not of its stated size
          0f 02 NODE NODE 02 0101 00                              | ids out of order
          0f 01 NODE 02 0101 00                                   | not of its stated length
          0f 01 NODE 01 0100 00                                   | past its last id
          DRAINED 02 0167 0000 00 00 0167 0000 00 00              | group "g" appears twice
          DRAINED 01 0167 0000 00 02 0163 TIME 00 0163 TIME 00    | consumer "c" appears twice
          DRAINED 01 0167 0000 01 ID TIME 01 00                   | no consumer owns
          DRAINED 01 0167 0000 02 ID TIME 01 ID TIME 01 00        | pending entries out of order
          DRAINED 01 0167 0000 00 01 0163 TIME 01 ID              | not pending
          DRAINED 01 0167 0000 01 ID TIME 01 01 0163 TIME 02 ID ID | owned twice
          """)
  void refusesABadValue(String value, String message) {
    String digits =
        value
            .replace("NODE", NODE)
            .replace("DRAINED", DRAINED)
            .replace("ID", ID)
            .replace("TIME", TIME);

    assertRefused(withFooter(hex(digits), 11), Reason.DAMAGED, message);
  }

  @Test
  void refusesABadFooter() {
    byte[] altered = withFooter(hex("00 0161"), 11);
    altered[2]++;

    assertRefused(altered, Reason.CHECKSUM, "checksum is wrong");
    assertRefused(new byte[9], Reason.CHECKSUM, "too short");
    assertRefused(withFooter(hex("00 0161"), 15), Reason.VERSION, "version 15");
  }

  @Test
  void findsARepeatAmongManyMembers() {
    byte[] payload =
        dump(
            Dialect.REDIS,
            value(
                RdbType.SET,
                out -> {
                  Samples.numbers(out, 5000);
                  out.element(slice("3"));
                }));

    assertRefused(payload, Reason.DAMAGED, "\"3\" appears twice");
  }

  @Test
  void measuresAValueAndHoldsItToTheLimit() {
    Slice payload =
        Slice.of(dump(Dialect.REDIS, value(RdbType.LIST, out -> Samples.numbers(out, 20))));

    assertThat(DumpPayload.open(payload, 30).validate())
        .isEqualTo(new DumpPayload.Summary(RdbType.LIST, 20, 30, 0, 0));
    assertThatExceptionOfType(RdbException.class)
        .isThrownBy(() -> DumpPayload.open(payload, 29).validate())
        .returns(Reason.TOO_LARGE, RdbException::reason);
  }

  @Test
  void carriesFunctions() {
    byte[] payload = dump(Dialect.VALKEY, out -> out.function(slice(Samples.LIBRARY)));

    assertThat(DumpPayload.open(Slice.of(payload), 1000).functions())
        .containsExactly(Samples.LIBRARY.getBytes(US_ASCII));
    assertRefused(payload, Reason.DAMAGED, "has no type 245");
  }

  private static void assertRefused(byte[] payload, Reason reason, String message) {
    assertThatExceptionOfType(RdbException.class)
        .isThrownBy(() -> DumpPayload.open(Slice.of(payload), 1 << 20).validate())
        .withMessageContaining(message)
        .returns(reason, RdbException::reason);
  }
}
