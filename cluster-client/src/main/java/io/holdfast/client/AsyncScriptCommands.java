package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Lua scripts and functions. Each argument is a byte array or is sent as its text.
 *
 * @param <V> the type of the values
 */
public interface AsyncScriptCommands<V> extends AsyncRunner<V> {
  /** Runs a script, and returns its reply as it came. */
  default CompletableFuture<Resp> eval(Script script, List<String> keys, Object... args) {
    return eval(script, Result.RAW, keys, args);
  }

  /** Runs a script, and returns its reply as a Java value. */
  default <T extends @Nullable Object> CompletableFuture<T> eval(
      Script script, Result<T> result, List<String> keys, Object... args) {
    return run(Command.script(script).countedKeys(keys).words(List.of(args)), result::read);
  }

  /** Calls a function that may write. */
  default <T extends @Nullable Object> CompletableFuture<T> fcall(
      String function, Result<T> result, List<String> keys, Object... args) {
    return run(
        write("FCALL").arg(function).countedKeys(keys).words(List.of(args)).reachingOtherKeys(),
        result::read);
  }

  /**
   * Calls a function that has the {@code no-writes} flag, and so may be repeated or sent to a
   * replica.
   */
  default <T extends @Nullable Object> CompletableFuture<T> fcallReadOnly(
      String function, Result<T> result, List<String> keys, Object... args) {
    return run(
        read("FCALL_RO").arg(function).countedKeys(keys).words(List.of(args)).reachingOtherKeys(),
        result::read);
  }

  /**
   * Loads a library of functions, and returns its name. In a Valkey Cluster it reaches only the
   * master of slot 0.
   */
  default CompletableFuture<String> functionLoad(String source, boolean replace) {
    return run(write("FUNCTION").arg("LOAD").argIf(replace, "REPLACE").arg(source), Resp::asText);
  }

  /** Returns the names of each library's functions, by library. */
  default CompletableFuture<Map<String, List<String>>> functionList() {
    return run(read("FUNCTION").arg("LIST"), Replies::libraries);
  }

  /** Deletes a library. */
  default CompletableFuture<@Nullable Void> functionDelete(String library) {
    return run(write("FUNCTION").arg("DELETE").arg(library), Replies::ignore);
  }

  /** Deletes every library. */
  default CompletableFuture<@Nullable Void> functionFlush() {
    return run(write("FUNCTION").arg("FLUSH"), Replies::ignore);
  }

  /** Returns every library, in the form that {@link #functionRestore} takes. */
  default CompletableFuture<byte[]> functionDump() {
    return run(read("FUNCTION").arg("DUMP"), Resp::asBytes);
  }

  /** Loads the libraries of a dump, over those of the same names only if {@code replace} is set. */
  default CompletableFuture<@Nullable Void> functionRestore(byte[] dump, boolean replace) {
    return run(
        write("FUNCTION").arg("RESTORE").arg(dump).argIf(replace, "REPLACE"), Replies::ignore);
  }
}
