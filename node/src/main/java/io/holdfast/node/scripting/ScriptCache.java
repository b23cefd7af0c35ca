package io.holdfast.node.scripting;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.lua.Script;
import io.holdfast.node.lua.Sha1;
import io.holdfast.node.memory.Mem;
import java.nio.ByteBuffer;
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

  private final Map<ByteBuffer, Script> loaded = new HashMap<>();
  private final SequencedMap<ByteBuffer, Script> seen = new LinkedHashMap<>(16, 0.75f, true);
  private final Sha1 sha1 = new Sha1();
  private final byte[] digest = new byte[Sha1.BYTES];

  /** Looks up whatever {@link #digest} holds, with no garbage. */
  private final ByteBuffer probe = ByteBuffer.wrap(digest);

  private long loadedBytes;
  private long seenBytes;

  /** Finds a script by its digest in hexadecimal, in either case. */
  @Nullable Script named(long hex, int length) {
    if (length != 2 * Sha1.BYTES) {
      return null;
    }
    for (int i = 0; i < length; i++) {
      int c = Mem.getUnsignedByte(hex + i);
      if (!HexFormat.isHexDigit(c)) {
        return null;
      }
      digest[i / 2] = (byte) (digest[i / 2] << 4 | HexFormat.fromHexDigit(c));
    }
    return lookUp();
  }

  /** Returns the script with this text, after {@code check} has passed it if it is new. */
  Script see(long body, int length, Consumer<Script> check) {
    if (length > LONGEST_SCRIPT) {
      throw CommandException.error("script is longer than " + LONGEST_SCRIPT + " bytes");
    }
    sha1.digest(body, length, digest);
    Script known = lookUp();
    if (known != null) {
      return known;
    }
    Script script = new Script(HexFormat.of().formatHex(digest), Mem.toBytes(body, length));
    check.accept(script);
    seen.put(keyOf(script), script);
    seenBytes += cost(script);
    while (seenBytes > SEEN_BUDGET) {
      seenBytes -= cost(seen.pollFirstEntry().getValue());
    }
    return script;
  }

  /** Keeps a script for good. Returns false if it already was. */
  boolean load(Script script) {
    ByteBuffer key = keyOf(script);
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

  private @Nullable Script lookUp() {
    Script script = loaded.get(probe);
    return script != null ? script : seen.get(probe);
  }

  private static ByteBuffer keyOf(Script script) {
    return ByteBuffer.wrap(HexFormat.of().parseHex(script.digest()));
  }

  private static long cost(Script script) {
    return (long) OVERHEAD + script.body().length;
  }
}
