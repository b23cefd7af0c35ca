package io.holdfast.node.scripting;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.lua.Script;
import io.holdfast.node.lua.Sha1;
import io.holdfast.node.memory.Mem;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The scripts that a node knows, by digest. <em>Loaded</em> ones are part of the replicated data
 * and stay until flushed. Those merely <em>seen</em> are this node's own, and the least used make
 * way.
 */
final class ScriptCache {
  private static final int LONGEST_SCRIPT = 8 << 20;
  private static final long LOADED_BUDGET = 32 << 20;
  private static final long SEEN_BUDGET = 16 << 20;
  private static final int OVERHEAD = 256;

  /** A digest's forty hexadecimal digits in lower case, so that EVALSHA need not parse them. */
  private record Name(long a, long b, long c, long d, long e) {
    static Name of(String hex) {
      ByteBuffer in = ByteBuffer.wrap(hex.getBytes(US_ASCII)).order(ByteOrder.LITTLE_ENDIAN);
      return new Name(in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getLong());
    }

    static Name at(long hex) {
      return new Name(word(hex, 0), word(hex, 1), word(hex, 2), word(hex, 3), word(hex, 4));
    }

    /** Letters have the bit 0x40 and digits do not, so nothing else turns into either. */
    private static long word(long hex, int index) {
      long word = Mem.getLong(hex + (long) index * Long.BYTES);
      return word | (word & 0x4040404040404040L) >>> 1;
    }
  }

  private final Map<Name, Script> loaded = new HashMap<>();
  private final SequencedMap<Name, Script> seen = new LinkedHashMap<>(16, 0.75f, true);
  private final Sha1 sha1 = new Sha1();
  private final byte[] digest = new byte[Sha1.BYTES];
  private long loadedBytes;
  private long seenBytes;

  /** Finds a script by its digest in hexadecimal, in either case. */
  @Nullable Script named(long hex, int length) {
    return length == 2 * Sha1.BYTES ? lookUp(Name.at(hex)) : null;
  }

  /** Returns the script with this text, after {@code check} has passed it if it is new. */
  Script see(long body, int length, Consumer<Script> check) {
    if (length > LONGEST_SCRIPT) {
      throw CommandException.error("script is longer than " + LONGEST_SCRIPT + " bytes");
    }
    sha1.digest(body, length, digest);
    String hex = HexFormat.of().formatHex(digest);
    Script known = lookUp(Name.of(hex));
    if (known != null) {
      return known;
    }
    Script script = new Script(hex, Mem.toBytes(body, length));
    check.accept(script);
    seen.put(Name.of(hex), script);
    seenBytes += cost(script);
    while (seenBytes > SEEN_BUDGET) {
      seenBytes -= cost(seen.pollFirstEntry().getValue());
    }
    return script;
  }

  /** Keeps a script for good. Returns false if it already was. */
  boolean load(Script script) {
    Name key = Name.of(script.digest());
    if (loaded.containsKey(key)) {
      return false;
    }
    if (loadedBytes + cost(script) > LOADED_BUDGET) {
      throw new CommandException(
          "OOM loaded scripts would pass " + (LOADED_BUDGET >> 20) + " MB: send SCRIPT FLUSH");
    }
    seenBytes -= seen.remove(key) == null ? 0 : cost(script);
    loaded.put(key, script);
    loadedBytes += cost(script);
    return true;
  }

  Collection<Script> loaded() {
    return loaded.values();
  }

  int size() {
    return loaded.size() + seen.size();
  }

  long bytes() {
    return loadedBytes + seenBytes;
  }

  void forgetAll() {
    forgetSeen();
    loaded.clear();
    loadedBytes = 0;
  }

  void forgetSeen() {
    seen.clear();
    seenBytes = 0;
  }

  private @Nullable Script lookUp(Name name) {
    Script script = loaded.get(name);
    return script != null ? script : seen.get(name);
  }

  private static long cost(Script script) {
    return (long) OVERHEAD + script.body().length;
  }
}
