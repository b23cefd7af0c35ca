package io.holdfast.node.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Hash;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.text.Doubles;
import io.holdfast.node.text.Numbers;
import io.holdfast.node.text.RespWriter;
import io.holdfast.node.text.Words;
import io.holdfast.protocol.Glob;
import java.util.Arrays;
import java.util.Objects;

/**
 * A command's words, where they lie: in the receive buffer, a queued transaction or Lua's heap.
 * Word 0 is the command's name. One instance may hold a whole batch and show one command of it.
 */
public final class Args implements Words {
  private static final int USUAL = 512;
  private static final int LONGEST_EXCERPT = 128;
  private static final int LONGEST_PATTERN = 64 << 10;

  private long[] addresses = new long[USUAL];
  private int[] lengths = new int[USUAL];

  /** 0 until asked for. */
  private long[] hashes = new long[USUAL];

  private int size;
  private int first;
  private int count;
  private boolean wrapped;
  private long encoded;
  private int encodedLength;

  @Override
  public int count() {
    return count;
  }

  @Override
  public long address(int i) {
    return addresses[at(i)];
  }

  @Override
  public int length(int i) {
    return lengths[at(i)];
  }

  public long hash(int i) {
    int at = at(i);
    if (hashes[at] == 0) {
      hashes[at] = Hash.of(addresses[at], lengths[at]);
    }
    return hashes[at];
  }

  /** Compares a word, in any letter case, with a keyword in lower case. */
  public boolean is(int i, String keyword) {
    if (length(i) != keyword.length()) {
      return false;
    }
    for (int k = 0; k < keyword.length(); k++) {
      int c = Mem.getByte(address(i) + k);
      if ((c >= 'A' && c <= 'Z' ? c | 0x20 : c) != keyword.charAt(k)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Reads a word as a long.
   *
   * @throws CommandException if the word is no integer
   */
  public long integer(int i) {
    long value = Numbers.parse(address(i), length(i));
    if (value == Long.MIN_VALUE && !isInteger(i)) {
      throw CommandException.notInteger();
    }
    return value;
  }

  public boolean isInteger(int i) {
    return Numbers.isLong(address(i), length(i));
  }

  /**
   * Reads a word as a double, which may be infinite.
   *
   * @throws CommandException if the word is no number
   */
  public double real(int i) {
    double value = Doubles.parse(address(i), length(i));
    if (Double.isNaN(value)) {
      throw CommandException.error("value is not a valid float");
    }
    return value;
  }

  public byte[] bytes(int i) {
    return Mem.toBytes(address(i), length(i));
  }

  /** As Latin-1, which keeps every byte. */
  public String text(int i) {
    return text(i, Integer.MAX_VALUE);
  }

  public String text(int i, int longest) {
    return new String(Mem.toBytes(address(i), Math.min(longest, length(i))), ISO_8859_1);
  }

  /** As much of a word as a keyword, or an error that quotes it, can need. */
  public String excerpt(int i) {
    return text(i, LONGEST_EXCERPT);
  }

  /** Reads a word as a glob pattern. */
  public Glob pattern(int i) {
    if (length(i) > LONGEST_PATTERN) {
      throw CommandException.error("pattern is longer than " + LONGEST_PATTERN + " bytes");
    }
    return new Glob(bytes(i));
  }

  /** About how many bytes the words take. */
  public long bytes() {
    long bytes = encodedLength;
    for (int i = 0; encodedLength == 0 && i < count; i++) {
      bytes += length(i);
    }
    return bytes;
  }

  /** Writes the command as RESP. */
  public void writeTo(RespWriter out) {
    if (encodedLength != 0) {
      out.buffer().append(encoded, encodedLength);
      return;
    }
    out.array(count);
    for (int i = 0; i < count; i++) {
      out.bulk(address(i), length(i));
    }
  }

  public void clear() {
    if (addresses.length > 64 * USUAL) {
      resize(USUAL);
    }
    size = 0;
    show(0, 0, 0, 0);
  }

  /** Makes room for this many more words at once, which leaves less garbage than growing does. */
  public void expect(int words) {
    if (words > addresses.length - size) {
      resize(Math.max(size + words, 2 * addresses.length));
    }
  }

  /** Adds a word to the command on show, which must be the last. */
  public void add(long address, int length) {
    if (size == addresses.length) {
      resize(size * 2);
    }
    addresses[size] = address;
    lengths[size] = length;
    hashes[size++] = 0;
    count++;
  }

  /** Whether the command came inside {@code HF.ONCE} or {@code HF.AGAIN}. */
  public boolean isWrapped() {
    return wrapped;
  }

  /** The address of the wrapper's token. */
  public long token() {
    return addresses[first - 1];
  }

  /** Whether the wrapper is {@code HF.AGAIN}. */
  public boolean isResent() {
    return lengths[first - 2] == "hf.again".length();
  }

  /** Hides the wrapper's two words. */
  public void unwrap() {
    show(first + 2, count - 2, 0, 0);
    wrapped = true;
  }

  /** All the words held, of every command. */
  public int size() {
    return size;
  }

  public void show(int first, int count, long encoded, int encodedLength) {
    this.first = first;
    this.count = count;
    this.wrapped = false;
    this.encoded = encoded;
    this.encodedLength = encodedLength;
  }

  /** Where the command lies as RESP, if {@link #encodedLength} is not 0. */
  public long encoded() {
    return encoded;
  }

  public int encodedLength() {
    return encodedLength;
  }

  private int at(int i) {
    return first + Objects.checkIndex(i, count);
  }

  private void resize(int capacity) {
    // All three or none, should the heap run out: other clients' requests come here next.
    long[] newAddresses = Arrays.copyOf(addresses, capacity);
    int[] newLengths = Arrays.copyOf(lengths, capacity);
    hashes = Arrays.copyOf(hashes, capacity);
    addresses = newAddresses;
    lengths = newLengths;
  }
}
