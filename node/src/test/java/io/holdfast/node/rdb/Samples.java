package io.holdfast.node.rdb;

import static io.holdfast.node.rdb.ValueVisitor.NONE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Files and payloads for the tests: from real servers, from the writers, and by hand. */
final class Samples {
  static final String LIBRARY =
      "#!lua name=lib\nredis.register_function(\"one\", function() return 1 end)";

  private Samples() {}

  static byte[] fixture(String name) throws IOException {
    return Files.readAllBytes(Path.of("src/test/resources/rdb", name + ".rdb"));
  }

  static Slice slice(String text) {
    return Slice.of(text.getBytes(ISO_8859_1));
  }

  static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }

  /** A file by hand, with its checksum turned off. */
  static byte[] file(String header, String records) {
    return hex(
        HexFormat.of().formatHex(header.getBytes(ISO_8859_1)) + records + "ff" + "00".repeat(8));
  }

  static byte[] withFooter(byte[] value, int version) {
    ByteBuffer payload = ByteBuffer.allocate(value.length + 10).order(ByteOrder.LITTLE_ENDIAN);
    payload.put(value).putShort((short) version);
    MemorySegment bytes = MemorySegment.ofArray(payload.array());
    return payload.putLong(Crc64.update(0, bytes, 0, payload.position())).array();
  }

  static byte[] dump(Dialect dialect, Consumer<? super DumpWriter> value) {
    try (DumpWriter writer = new DumpWriter(dialect)) {
      value.accept(writer);
      return writer.finish().toBytes();
    }
  }

  static byte[] write(Path path, Dialect dialect, Consumer<RdbVisitor> contents)
      throws IOException {
    try (FileChannel channel = FileChannel.open(path, CREATE, TRUNCATE_EXISTING, WRITE);
        RdbWriter writer = new RdbWriter(channel, dialect)) {
      contents.accept(writer);
      writer.finish();
    }
    return Files.readAllBytes(path);
  }

  static void read(byte[] file, RdbVisitor visitor) {
    try (RdbReader reader = new RdbReader(new ByteArrayInputStream(file))) {
      reader.read(visitor);
    }
  }

  /** A function and every one of {@link #values}. */
  static void everything(RdbVisitor out, boolean fieldTtls) {
    out.function(slice(LIBRARY));
    values(fieldTtls)
        .forEach(
            (key, value) -> {
              out.key(
                  key.length() % 2, slice(key), key.equals("set") ? 1L << 42 : NONE, NONE, NONE);
              value.accept(out);
            });
  }

  /** A value of each type, at the edges of the encodings. Some outgrow the writer's buffer. */
  static Map<String, Consumer<ValueVisitor>> values(boolean fieldTtls) {
    Map<String, Consumer<ValueVisitor>> values = new TreeMap<>();
    values.put("string", value(RdbType.STRING, out -> out.element(slice("xyz".repeat(200_000)))));
    values.put("list", value(RdbType.LIST, out -> numbers(out, 60_000)));
    values.put("set", value(RdbType.SET, out -> numbers(out, 1000)));
    values.put("zset", value(RdbType.SORTED_SET, Samples::scores));
    values.put("hash", value(RdbType.HASH, out -> out.field(slice(""), slice("\0\377"), NONE)));
    values.put("stream", value(RdbType.STREAM, Samples::stream));
    values.put("drained", value(RdbType.STREAM, out -> out.streamInfo(5, 5, 0, 0, 1)));
    if (fieldTtls) {
      values.put("ttls", value(RdbType.HASH_WITH_TTLS, Samples::expiringFields));
    }
    return values;
  }

  static Consumer<ValueVisitor> value(RdbType type, Consumer<ValueVisitor> contents) {
    return out -> {
      out.begin(type);
      contents.accept(out);
      out.end();
    };
  }

  static void numbers(ValueVisitor out, int count) {
    for (int i = 0; i < count; i++) {
      out.element(slice(Integer.toString(i)));
    }
  }

  private static void scores(ValueVisitor out) {
    double[] scores = {0, 0.1, -1e300, 1e17, Double.MIN_VALUE, Double.MAX_VALUE, 1 / 0.0, -1 / 0.0};
    for (double score : scores) {
      out.member(slice("m" + score), score);
    }
  }

  private static void expiringFields(ValueVisitor out) {
    out.field(slice("later"), slice("1"), 4102444800500L);
    out.field(slice("never"), slice("2"), NONE);
    out.field(slice("sooner"), slice("3"), 4102444800001L);
  }

  /** A stream with an entry of a size that servers pack in different ways. */
  static Consumer<ValueVisitor> disputedStream(int length) {
    return value(
        RdbType.STREAM,
        out -> {
          out.entry(1, 1, 1);
          out.field(slice("a"), slice("v".repeat(length)), NONE);
          out.streamInfo(1, 1, 0, 0, 1);
        });
  }

  private static void stream(ValueVisitor out) {
    int[] lengths = {0, 63, 64, 125, 126, 4095, 4096, 16_377, 16_379, 300_000};
    for (int i = 0; i < 300; i++) {
      out.entry(1 + i * i, 9000 - 30 * i, 2);
      out.field(slice(i % 7 == 0 ? "other" : "a"), slice(Integer.toString(i)), NONE);
      out.field(slice("b"), slice("v".repeat(i < lengths.length ? lengths[i] : 1)), NONE);
    }
    out.entry(-1, -2, 1);
    out.field(slice("a"), slice("last"), NONE);
    out.streamInfo(-1, -1, 3, 0, 400);
    out.group(slice("g"), 5, 8940, 4);
    out.consumer(slice("ann"), 3000, 2000);
    out.consumer(slice("bob"), 5000, 4000);
    out.consumer(slice("new"), 6000, NONE);
    out.pending(1, 9000, 1, 1000, 1);
    out.pending(3, 0, 0, 900, 70_000);
    out.pending(5, 8940, 1, 1100, 2);
    out.group(slice("idle"), 0, 0, NONE);
  }
}
