package io.holdfast.node.rdb;

import static io.holdfast.node.rdb.ValueVisitor.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RdbWriterTest {
  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource({"VALKEY, false, 11", "REDIS, true, 12", "VALKEY, true, 80"})
  void aFileReadsBackAsItWasWritten(Dialect dialect, boolean fieldTtls, int version)
      throws IOException {
    Transcript given = new Transcript();
    Samples.everything(given, fieldTtls);

    Transcript read =
        Transcript.ofFile(
            Samples.write(dir.resolve("file"), dialect, out -> Samples.everything(out, fieldTtls)));

    assertThat(read.version).isEqualTo(new RdbVersion(version));
    assertThat(read.values).isEqualTo(given.values);
    assertThat(read.functions).isEqualTo(given.functions);
    assertThat(read.consumerTimes).isEqualTo(given.consumerTimes);
  }

  @ParameterizedTest
  @CsvSource({"string, 6", "set, 6", "zset, 6", "hash, 6", "drained, 11", "ttls, 80"})
  void aPayloadHasTheOldestVersionThatHoldsIt(String key, int version) {
    byte[] payload = Samples.dump(Dialect.VALKEY, Samples.values(true).get(key));

    assertThat(DumpPayload.open(Slice.of(payload), 0).version()).isEqualTo(new RdbVersion(version));
  }

  @ParameterizedTest
  @CsvSource({"REDIS, 122, 11", "REDIS, 16378, 14", "VALKEY, 16378, 80", "VALKEY, 16379, 11"})
  void aStreamThatOlderServersWouldMisreadHasANewerVersion(
      Dialect dialect, int length, int version) {
    byte[] payload = Samples.dump(dialect, Samples.disputedStream(length));

    assertThat(DumpPayload.open(Slice.of(payload), 0).version()).isEqualTo(new RdbVersion(version));
  }

  @Test
  void aReaderAndAWriterTranslateBetweenDialects() throws IOException {
    byte[] redis = Samples.fixture("redis-8.8");

    Transcript read =
        Transcript.ofFile(
            Samples.write(dir.resolve("file"), Dialect.VALKEY, out -> Samples.read(redis, out)));

    assertThat(read.version).isEqualTo(new RdbVersion(80));
    assertThat(read.values).isEqualTo(Transcript.ofFile(redis).values);
    assertThat(read.frequency).isEqualTo(Transcript.ofFile(redis).frequency);
  }

  @Test
  void anIdleTimeNeedsVersion9() throws IOException {
    byte[] file =
        Samples.write(
            dir.resolve("file"),
            Dialect.REDIS,
            out -> {
              out.key(0, Samples.slice("k"), NONE, 70_000, NONE);
              Samples.values(false).get("hash").accept(out);
            });

    assertThat(Transcript.ofFile(file).version).isEqualTo(new RdbVersion(9));
    assertThat(Transcript.ofFile(file).idleSeconds).isEqualTo(70_000);
  }
}
