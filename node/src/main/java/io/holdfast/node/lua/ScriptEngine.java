package io.holdfast.node.lua;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import org.jspecify.annotations.Nullable;

/**
 * Compiles and runs scripts, one at a time, on whichever thread calls.
 *
 * <p>The interpreter is made at first need, and is thrown away whole when a script was stopped by
 * force or has left it large. That is quicker than collecting, gives the memory back, and frees the
 * code of forgotten scripts. The others are compiled again as they are called.
 */
public final class ScriptEngine implements AutoCloseable {
  /** What an idle interpreter may hold on to. */
  private static final long RETAINED = 32 << 20;

  private final ScriptHost host;
  private @Nullable Environment environment;
  private long generation = 1;

  public ScriptEngine(ScriptHost host) {
    this.host = host;
  }

  /**
   * Makes sure that the script compiles.
   *
   * @throws CommandException if it does not
   */
  public void check(Script script) {
    try {
      prepare(script);
    } catch (Error e) {
      close();
      throw e;
    } finally {
      closeIfWorn();
    }
  }

  /**
   * Runs the script and writes its result.
   *
   * @param words holds {@code KEYS} from {@code firstKey} on, and then {@code ARGV}
   * @throws CommandException if the script fails
   */
  public void run(Script script, Args words, int firstKey, int keyCount, Reply reply) {
    try {
      prepare(script).run(script, words, firstKey, keyCount, reply);
    } catch (Error e) {
      close(); // It may have struck between two writes to Lua's structures.
      throw e;
    } finally {
      closeIfWorn();
    }
  }

  /** The bytes that Lua holds. */
  public long footprint() {
    return environment == null ? 0 : environment.footprint();
  }

  /** Frees the interpreter. The next script makes a new one. */
  @Override
  public void close() {
    if (environment != null) {
      environment.close();
      environment = null;
      generation++;
    }
  }

  private Environment prepare(Script script) {
    if (environment == null) {
      NativeLibrary.get();
      environment = new Environment(host);
    }
    if (script.generation != generation) {
      script.function = environment.compile(script);
      script.generation = generation;
    }
    return environment;
  }

  private void closeIfWorn() {
    if (environment != null && (environment.isSpoiled() || environment.footprint() > RETAINED)) {
      close();
    }
  }
}
