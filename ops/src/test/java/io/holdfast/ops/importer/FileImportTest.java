package io.holdfast.ops.importer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.importing.ForeignFiles;
import io.holdfast.ops.Servers;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Imports files that real servers once wrote, and damaged ones. */
class FileImportTest extends Servers {
  private static final Path SAMPLES =
      Path.of(System.getProperty("holdfast.root"), "node/src/test/resources/rdb");

  @BeforeEach
  void start() throws IOException {
    startNode();
  }

  @Test
  void theFilesOfEveryReleaseLoad() throws Exception {
    for (String release : List.of("redis-6.2", "redis-7.2", "redis-8.8", "valkey-9.1")) {
      target.call("FLUSHALL");

      succeed("import", SAMPLES.resolve(release + ".rdb"));

      assertThat(target.call("PEXPIRETIME", "expiring").asLong()).isEqualTo(4102444800123L);
      assertThat(target.call("LLEN", "list").asLong()).isEqualTo(14);
      assertThat(target.call("ZSCORE", "small-zset", "d").asText()).isEqualTo("inf");
      assertThat(target.call("XPENDING", "stream", "g").asList().getFirst().asLong()).isEqualTo(3);
    }
    assertThat(target.call("FCALL", "one", 0).asLong()).isEqualTo(1);
    assertThat(target.call("HPEXPIRETIME", "small-ttls", "FIELDS", 2, "a", "b").asList())
        .containsExactly(new Resp.Int(4102444800001L), new Resp.Int(-1));
  }

  @Test
  void whatCannotBeTakenIsRefusedByNameBeforeAnythingChanges() throws Exception {
    byte[] sound = Files.readAllBytes(SAMPLES.resolve("redis-7.2.rdb"));
    byte[] flipped = sound.clone();
    flipped[flipped.length - 1] ^= 1;

    assertThat(refusal(flipped)).contains("checksum is wrong");
    assertThat(refusal(Arrays.copyOf(sound, sound.length - 20))).contains("offset");
    assertThat(refusal("REDIS0015".getBytes(ISO_8859_1))).contains("version 15");
    assertThat(refusal(new byte[0])).contains("offset 0");
    assertThat(run("import", SAMPLES.resolve("redis-8.8-array.rdb")).failure()).contains("array");
    assertThat(run("import", dir.resolve("absent.rdb")).failure()).contains("no such file");
    assertThat(refusal(commands("SET k 1", "SELECT 16", "SET k 1"))).contains("database 16");
    assertThat(refusal(commands("SET k 1", "MULTI", "SET k 2"))).contains("inside a transaction");
    assertThat(refusal(Arrays.copyOf(commands("SET k 1", "SET k 2"), 40))).contains("byte 27");
    assertThat(target.call("DBSIZE").asLong()).isZero();
  }

  @Test
  void aManifestIsReadAsItIsSavedAnywhere() throws Exception {
    Path files = Files.createDirectory(dir.resolve("appendonlydir"));
    Files.write(files.resolve("a b.base.aof"), commands("SET n 1", "PEXPIREAT n 5"));
    Files.write(files.resolve("a.incr.aof"), commands("PERSIST n", "INCR n"));
    Files.write(files.resolve("b.incr.aof"), new byte[0]);
    Files.writeString(
        files.resolve("a.manifest"),
        """
        file gone.aof seq 1 type h\r
        file a.incr.aof seq 2 type i startoffset 0\r
        \r
        file "a b.base.aof" seq 2 type b\r
        file b.incr.aof seq 3 type i\r
        """);

    assertThat(succeed("import", files)).contains("4 logged commands");

    assertThat(target.call("GET", "n").asText()).isEqualTo("2");
  }

  @Test
  void aFileInANodesDirectoryIsPointedOut() throws Exception {
    assertThat(ForeignFiles.advice(dir)).isEmpty();

    Path file = Files.createFile(dir.resolve("dump.rdb"));

    assertThat(ForeignFiles.advice(dir)).singleElement().asString().contains("import " + file);
  }

  private String refusal(byte[] content) throws Exception {
    return run("import", Files.write(dir.resolve("bad.rdb"), content)).failure();
  }

  private static byte[] commands(String... lines) {
    var text = new StringBuilder();
    for (String line : lines) {
      String[] words = line.split(" ", -1);
      text.append("*").append(words.length).append("\r\n");
      for (String word : words) {
        text.append("$").append(word.length()).append("\r\n").append(word).append("\r\n");
      }
    }
    return text.toString().getBytes(ISO_8859_1);
  }
}
