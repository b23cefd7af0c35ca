package io.holdfast.node.rdb;

import static io.holdfast.node.rdb.Samples.file;
import static io.holdfast.node.rdb.Samples.fixture;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.node.rdb.RdbException.Reason;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixtures come from real servers, by the {@code generate} script beside them. */
class RdbReaderTest {
  private static final String LONG = "ab".repeat(50);

  @ParameterizedTest
  @CsvSource({"redis-6.2, 9", "redis-7.2, 11", "redis-8.8, 14", "valkey-9.1, 80"})
  void readsWhatAServerWrote(String server, int version) throws IOException {
    Transcript read = Transcript.ofFile(fixture(server));

    assertThat(read.version).isEqualTo(new RdbVersion(version));
    assertThat(read.values).containsExactlyEntriesOf(expected(version));
    assertThat(read.functions).isEqualTo(version < 10 ? List.of() : List.of(Samples.LIBRARY));
    assertThat(read.aux).containsEntry("redis-bits", "64");
    assertThat(read.frequency).isBetween(4L, 10L);
    long savedAt = 1000 * Long.parseLong(read.aux.get("ctime"));
    assertThat(read.consumerTimes).hasSize(4).allMatch(time -> Math.abs(time - savedAt) < 60_000);
  }

  private static Map<String, String> expected(int version) {
    Map<String, String> values = new TreeMap<>();
    values.put("empty", "STRING []");
    values.put("binary", "STRING [\0\377\r\n]");
    values.put("int8", "STRING [-128]");
    values.put("int16", "STRING [-32768]");
    values.put("int32", "STRING [2147483647]");
    values.put("lzf", "STRING [LONG]");
    values.put("expiring@4102444800123", "STRING [v]");
    values.put("3/elsewhere", "STRING [v]");
    values.put(
        "list",
        "LIST [0, 12, 13, 127, 128, -1, -4096, 4096, -32769, 8388608, -9223372036854775808,"
            + " 007, , LONG]");
    values.put("ints16", "SET [-2, 1]");
    values.put("ints32", "SET [-2, 70000]");
    values.put("ints64", "SET [-2, 5000000000]");
    values.put("small-set", "SET [1, a]");
    values.put("large-set", "SET [a, LONG]");
    values.put("small-zset", "SORTED_SET [7=3.0, a=-Infinity, b=0.1, d=Infinity]");
    values.put("large-zset", "SORTED_SET [a=-Infinity, LONG=1.0E-300]");
    values.put("small-hash", "HASH [2=b, a=1]");
    values.put("large-hash", "HASH [a=1, b=LONG]");
    boolean old = version < 10;
    values.put("drained", "STREAM [last 5-5 deleted 0-0 added " + (old ? 0 : 1) + "]");
    values.put(
        "stream",
        "STREAM [1-5:2, a=1, b=x, 3-0:1, c=LONG, 18446744073709551615-1:2, a=4, b=z,"
            + " last 18446744073709551615-1 deleted "
            + (old ? "0-0 added 3, group g 3-0 read -1" : "2-0 added 4, group g 3-0 read 3")
            + ", consumer ann, consumer bob, 1-5 of 0@1000 x2, 2-0 of 1@2000 x7, 3-0 of 0@1000 x2,"
            + (old ? " group idle 0-0 read 0]" : " group idle 0-0 read -1]"));
    if (version > 11) {
      values.put("small-ttls", "HASH_WITH_TTLS [a=1@4102444800001, b=2, c=3@4102444800500]");
      values.put("large-ttls", "HASH_WITH_TTLS [a=1@4102444800001, b=2, c=LONG@4102444800500]");
    }
    values.replaceAll((_, value) -> value.replace("LONG", LONG));
    return values;
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis-6.2", "redis-7.2", "redis-8.8", "valkey-9.1"})
  void readsAClusterNodesFileWithIdleTimes(String server) throws IOException {
    Transcript read = Transcript.ofFile(fixture(server + "-cluster"));

    assertThat(read.values).isEqualTo(Map.of("k", "STRING [v]"));
    assertThat(read.idleSeconds).isBetween(0L, 60L);
    assertThat(read.frequency).isEqualTo(ValueVisitor.NONE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          REDIS0003 | 09 016b 12 02 0161 01 02 31 0000 fe01000000 62 01 00 32 ff | HASH [a=1, b=2]
          REDIS0006 | 01 016b 02 0161 c1 3930                                    | LIST [a, 12345]
          REDIS0006 | 0a 016b 1c 1c000000 14000000 0200 fe00000000 fefb 07 4000 03 8000000001 62 ff | LIST [-5, , b]
          REDIS0006 | 03 016b 03 0161 03312e35 0162 fe 0163 ff | SORTED_SET [a=1.5, b=Infinity, c=-Infinity]
          REDIS0008 | 00 016b 81 0000000000000001 61                             | STRING [a]
          REDIS0010 | 12 016b 02 01 0161 02 09 09000000 0100 0501 ff             | LIST [a, 5]
          REDIS0010 | 13 016b 00 00 0101 0000 0000 01 01 0167 0101 01 00 00 | STREAM [last 1-1 deleted 0-0 added 1, group g 1-1 read 1]
          REDIS0012 | 16 016b 02 09 0161 0131 00 0162 0132                       | HASH_WITH_TTLS [a=1@9, b=2]
          REDIS0012 | 17 016b 0e 0e000000 0300 816102 0101 0901 ff               | HASH_WITH_TTLS [a=1@9]
          REDIS0013 | 1a 016b 00 00 0101 0000 0000 01 01 0167 0101 01 00 00 0a0a 00 0000 | STREAM [last 1-1 deleted 0-0 added 1, group g 1-1 read 1]
          VALKEY080 | 16 016b 01 0161 0131 0900000000000000                      | HASH_WITH_TTLS [a=1@9]
          """)
  void readsEncodingsThatNoFixtureHas(String header, String record, String value) {
    assertThat(Transcript.ofFile(file(header, record)).values).isEqualTo(Map.of("k", value));
  }

  @Test
  void theOldestFilesExpireInSecondsAndHaveNoChecksum() {
    byte[] file = file("REDIS0002", "fd 02000000 00 016b 0176");

    assertThat(Transcript.ofFile(Arrays.copyOf(file, file.length - 8)).values)
        .isEqualTo(Map.of("k@2000", "STRING [v]"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          REDIS0015 | ''                             | VERSION     | RDB version 15 is not supported
          VALKEY081 | ''                             | VERSION     | RDB version 81 is not supported
          REDIS0080 | ''                             | VERSION     | begins with "REDIS0080"
          HOLDFAST1 | ''                             | VERSION     | begins with "HOLDFAST1"
          REDIS0009 | 07 020a6b 8145e25238df912c03   | UNSUPPORTED | module type ReJSON-RL is not supported (key "\\x0ak", offset 22)
          REDIS0009 | f7 8145e25238df912c03          | UNSUPPORTED | module type ReJSON-RL is not supported (offset 19)
          REDIS0010 | f6                             | UNSUPPORTED | release candidate
          REDIS0013 | f3                             | UNSUPPORTED | metadata on a key
          VALKEY080 | f3                             | UNSUPPORTED | slot import
          VALKEY080 | 18 016b                        | DAMAGED     | version 80 has no type 24
          REDIS0011 | 16 016b                        | DAMAGED     | version 11 has no type 22
          REDIS0011 | 00 016b 803fffffff             | TRUNCATED   | ends early (key "k"
          REDIS0011 | 00 016b 8040000001             | TOO_LARGE   | claims 1073741825 bytes
          REDIS0011 | 00 016b c3 02 803fffffff 0061  | DAMAGED     | not of its stated length
          REDIS0011 | 00 016b c3 04 04 0061 2001     | DAMAGED     | before its start
          """)
  void refusesByName(String header, String records, Reason reason, String message) {
    assertRefused(file(header, records), reason, message);
  }

  @ParameterizedTest
  @CsvSource({"array, array type, sparse", "idmp, XADD IDMP, orders", "xnack, XNACK, jobs"})
  void refusesWhatOnlyRedisHas(String name, String what, String key) throws IOException {
    assertRefused(fixture("redis-8.8-" + name), Reason.UNSUPPORTED, what, "key \"" + key + "\"");
  }

  @Test
  void refusesAFileThatIsCutShortOrAltered() throws IOException {
    byte[] file = fixture("redis-8.8");
    for (int length = 0; length < file.length; length++) {
      assertRefused(Arrays.copyOf(file, length), Reason.TRUNCATED, "offset " + length + ")");
    }
    file[new String(file, US_ASCII).indexOf("elsewhere")]++;
    assertRefused(file, Reason.CHECKSUM, "checksum");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 100_000})
  void readsAStreamInAnyPiecesAndLeavesWhatFollows(int piece) throws IOException {
    byte[] file = fixture("valkey-9.1");
    byte[] sync = Arrays.copyOf(file, file.length + 20);
    Arrays.fill(sync, file.length, sync.length, (byte) '*');
    InputStream link = InputStream.nullInputStream();
    for (int at = (sync.length - 1) / piece * piece; at >= 0; at -= piece) {
      link = new SequenceInputStream(new ByteArrayInputStream(sync, at, piece), link);
    }
    Transcript read = new Transcript();

    try (RdbReader reader = new RdbReader(link)) {
      reader.read(read);

      assertThat(read.values).isEqualTo(expected(80));
      assertThat(reader.offset()).isEqualTo(file.length);
      assertThat(reader.remainder()).hasContent("*".repeat(20));
    }
  }

  private static void assertRefused(byte[] file, Reason reason, String... words) {
    assertThatExceptionOfType(RdbException.class)
        .isThrownBy(() -> Transcript.ofFile(file))
        .withMessageContainingAll(words)
        .returns(reason, RdbException::reason);
  }
}
