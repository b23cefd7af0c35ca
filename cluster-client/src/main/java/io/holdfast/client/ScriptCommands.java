// Generated from AsyncScriptCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lua scripts and functions. Each argument is a byte array or is sent as its text.
 *
 * @param <V> the type of the values
 */
public interface ScriptCommands<V> extends Runner<V> {
  /** Runs a script, and returns its reply as it came. */
  default Resp eval(Script script, List<String> keys, Object... args) {
    return new Immediate<>(this).eval(script, keys, args).join();
  }

  /** Runs a script, and returns its reply as a Java value. */
  default <T extends @Nullable Object> T eval(
      Script script, Result<T> result, List<String> keys, Object... args) {
    return new Immediate<>(this).eval(script, result, keys, args).join();
  }

  /** Calls a function that may write. */
  default <T extends @Nullable Object> T fcall(
      String function, Result<T> result, List<String> keys, Object... args) {
    return new Immediate<>(this).fcall(function, result, keys, args).join();
  }

  /**
   * Calls a function that has the {@code no-writes} flag, and so may be repeated or sent to a
   * replica.
   */
  default <T extends @Nullable Object> T fcallReadOnly(
      String function, Result<T> result, List<String> keys, Object... args) {
    return new Immediate<>(this).fcallReadOnly(function, result, keys, args).join();
  }

  /**
   * Loads a library of functions, and returns its name. In a Valkey Cluster it reaches only the
   * master of slot 0.
   */
  default String functionLoad(String source, boolean replace) {
    return new Immediate<>(this).functionLoad(source, replace).join();
  }

  /** Returns the names of each library's functions, by library. */
  default Map<String, List<String>> functionList() {
    return new Immediate<>(this).functionList().join();
  }

  /** Deletes a library. */
  default void functionDelete(String library) {
    new Immediate<>(this).functionDelete(library).join();
  }

  /** Deletes every library. */
  default void functionFlush() {
    new Immediate<>(this).functionFlush().join();
  }

  /** Returns every library, in the form that {@link #functionRestore} takes. */
  default byte[] functionDump() {
    return new Immediate<>(this).functionDump().join();
  }

  /** Loads the libraries of a dump, over those of the same names only if {@code replace} is set. */
  default void functionRestore(byte[] dump, boolean replace) {
    new Immediate<>(this).functionRestore(dump, replace).join();
  }
}
