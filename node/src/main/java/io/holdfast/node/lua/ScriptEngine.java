package io.holdfast.node.lua;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import io.holdfast.node.lua.Registrations.Registered;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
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

  /** In FCALL's words, after the function's name and the count of keys. */
  private static final int FIRST_FUNCTION_KEY = 3;

  private final ScriptHost host;
  private final boolean forFunctions;
  private @Nullable Environment environment;
  private long generation = 1;

  /** For scripts. */
  public ScriptEngine(ScriptHost host) {
    this(host, false);
  }

  private ScriptEngine(ScriptHost host, boolean forFunctions) {
    this.host = host;
    this.forFunctions = forFunctions;
  }

  /** For libraries and their functions. */
  public static ScriptEngine forFunctions(ScriptHost host) {
    return new ScriptEngine(host, true);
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

  /**
   * Runs a library's code, and returns the functions that it registers.
   *
   * @throws CommandException if it fails, or registers none or a bad name
   */
  public List<Library.Function> load(Library library) {
    try {
      return register(library);
    } catch (Error e) {
      close();
      throw e;
    } finally {
      closeIfWorn();
    }
  }

  /**
   * Runs one of a library's functions and writes its result. If this interpreter does not have the
   * library, its code runs again first.
   *
   * @param functions what {@link #load} returned, on whichever node
   * @throws CommandException if the function fails
   */
  public void call(
      Library library,
      List<Library.Function> functions,
      int position,
      Args words,
      int keyCount,
      Reply reply) {
    try {
      if (library.generation != generation) {
        reload(library, functions);
      }
      environment().call(library.callbacks[position], words, FIRST_FUNCTION_KEY, keyCount, reply);
    } catch (Error e) {
      close();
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

  private Environment environment() {
    if (environment == null) {
      NativeLibrary.get();
      environment = new Environment(host, forFunctions);
    }
    return environment;
  }

  private List<Library.Function> register(Library library) {
    List<Registered> registered = environment().load(library);
    if (registered.isEmpty()) {
      throw CommandException.error("No functions registered");
    }
    Set<String> names = new HashSet<>();
    for (Registered each : registered) {
      Library.checkName("Function", each.function().name());
      if (!names.add(each.function().name().toLowerCase(Locale.ROOT))) {
        throw CommandException.error("Function already exists in the library");
      }
    }
    library.callbacks = registered.stream().mapToLong(Registered::callback).toArray();
    library.generation = generation;
    return registered.stream().map(Registered::function).toList();
  }

  /** Code that walks a table to register its functions may do so in another order each time. */
  private void reload(Library library, List<Library.Function> functions) {
    List<Library.Function> found = register(library);
    Map<Library.Function, Long> callbacks = new HashMap<>();
    for (int i = 0; i < found.size(); i++) {
      callbacks.put(found.get(i), library.callbacks[i]);
    }
    if (!callbacks.keySet().containsAll(functions)) {
      library.generation = 0;
      throw CommandException.error(
          "library '"
              + library.name()
              + "' does not register the same functions each time it runs");
    }
    library.callbacks = functions.stream().mapToLong(f -> callbacks.getOrDefault(f, 0L)).toArray();
  }

  private Environment prepare(Script script) {
    if (script.generation != generation) {
      script.function = environment().compile(script);
      script.generation = generation;
    }
    return environment();
  }

  private void closeIfWorn() {
    if (environment != null && (environment.isSpoiled() || environment.footprint() > RETAINED)) {
      close();
    }
  }
}
