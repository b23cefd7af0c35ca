package io.holdfast.node.rdb;

import static io.holdfast.node.rdb.ValueVisitor.NONE;

import io.holdfast.node.rdb.RdbException.Reason;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads one RDB file from a stream, which it does not close.
 *
 * <pre>
 * REDISnnnn or VALKEYnnn, (opcode and operands | type, key, value)*, 0xff, CRC-64
 * </pre>
 *
 * <p>The checksum comes last, so a visitor may have received damaged data by the time it fails. A
 * caller that cannot undo its work reads the file twice. Repeated members are not looked for, since
 * that would take as much memory as the value.
 */
public final class RdbReader implements AutoCloseable {
  private static final Pattern HEADER = Pattern.compile("(?:REDIS|VALKEY)(\\d+)");

  private final RdbInput in;
  private final Scratch name = new Scratch();
  private final Scratch text = new Scratch();

  private int database;
  private long expiresAt = NONE;
  private long idleSeconds = NONE;
  private long frequency = NONE;

  public RdbReader(InputStream stream) {
    in = new RdbInput(stream);
  }

  /**
   * Reads to the end of the file.
   *
   * @throws RdbException if it cannot be taken
   * @throws java.io.UncheckedIOException if the stream fails
   */
  public RdbVersion read(RdbVisitor visitor) {
    RdbVersion version = readHeader();
    try (ValueReader values = new ValueReader(in, version, visitor)) {
      for (int code = in.unsignedByte(); code != Codes.END; code = in.unsignedByte()) {
        if (code < Codes.REDIS_KEY_METADATA) {
          readKey(code, values, visitor);
        } else {
          readOpcode(code, version, visitor);
        }
      }
    }
    if (version.hasChecksum()) {
      long actual = in.checksum();
      long stated = in.littleEndian(Long.BYTES);
      // A server with "rdbchecksum no" writes 0.
      if (stated != 0 && stated != actual) {
        throw in.refuse(Reason.CHECKSUM, "the checksum is wrong, so the data is damaged");
      }
    }
    return version;
  }

  /** How many bytes have been read. A visitor may ask, to show progress. */
  public long offset() {
    return in.offset();
  }

  /** What follows the file, such as commands. The reader may have taken some from the stream. */
  public InputStream remainder() {
    return in.remainder();
  }

  private RdbVersion readHeader() {
    Slice header = in.bytes(RdbVersion.HEADER_BYTES, text);
    Matcher matcher = HEADER.matcher(header.toString());
    if (matcher.matches()) {
      RdbVersion version = new RdbVersion(Integer.parseInt(matcher.group(1)));
      if (version.header().equals(matcher.group())) {
        version.check(in);
        return version;
      }
    }
    throw in.refuse(Reason.VERSION, "no known RDB file begins with " + header.quoted());
  }

  private void readKey(int code, ValueReader values, RdbVisitor visitor) {
    Slice key = in.string(name);
    in.within(key);
    visitor.key(database, key, expiresAt, idleSeconds, frequency);
    values.read(code);
    in.within(null);
    expiresAt = NONE;
    idleSeconds = NONE;
    frequency = NONE;
  }

  private void readOpcode(int code, RdbVersion version, RdbVisitor visitor) {
    switch (code) {
      case Codes.SELECT -> database = readDatabase();
      case Codes.EXPIRY_MILLIS -> expiresAt = Math.max(0, in.time());
      case Codes.EXPIRY_SECONDS -> expiresAt = Math.max(0, in.littleEndian(Integer.BYTES) * 1000);
      case Codes.IDLE -> idleSeconds = in.count();
      case Codes.FREQUENCY -> frequency = in.unsignedByte();
      case Codes.AUX -> visitor.aux(in.string(name), in.string(text));
      case Codes.FUNCTION -> visitor.function(in.string(text));
      case Codes.DATABASE_SIZES -> skipNumbers(2);
      case Codes.SLOT_SIZES -> skipNumbers(3);
      case Codes.FUNCTION_DRAFT ->
          throw in.unsupported("a function from a release candidate of Redis 7.0");
      case Codes.MODULE_AUX ->
          throw in.unsupported("the data of module type " + ValueReader.moduleName(in.number()));
      default ->
          throw in.unsupported(
              version.isValkey() && code == Codes.VALKEY_SLOT_IMPORT
                  ? "a file saved during a slot import (CLUSTER MIGRATESLOTS)"
                  : "a module's metadata on a key");
    }
  }

  private int readDatabase() {
    long number = in.count();
    if (number > Integer.MAX_VALUE) {
      throw in.damaged("there can be no database " + number);
    }
    return (int) number;
  }

  private void skipNumbers(int count) {
    for (int i = 0; i < count; i++) {
      in.number();
    }
  }

  @Override
  public void close() {
    in.close();
    name.close();
    text.close();
  }
}
