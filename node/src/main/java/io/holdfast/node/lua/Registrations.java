package io.holdfast.node.lua;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * {@code redis.register_function}, and the functions that the library being loaded has given it.
 */
final class Registrations {
  private static final String CALL = "server.register_function";
  private static final int LONGEST_DESCRIPTION = 4096;

  /** Where named arguments leave the callback, as positional ones have it. */
  private static final int CALLBACK = 2;

  /** A function and its closure. */
  record Registered(Library.Function function, long callback) {}

  private final Interpreter lua;
  private final LuaStack stack;
  private final RedisLibrary redis;
  private final List<Registered> registered = new ArrayList<>();

  /** The anchored table that keeps the closures alive. */
  private long keeper;

  Registrations(Interpreter lua, RedisLibrary redis) {
    this.lua = lua;
    this.stack = lua.stack;
    this.redis = redis;
  }

  void define() {
    lua.define("register_function", _ -> register());
  }

  void begin() {
    registered.clear();
    stack.pushTable(0, 0);
    keeper = lua.anchor();
  }

  List<Registered> registered() {
    return List.copyOf(registered);
  }

  private int register() {
    redis.require(redis.isLoading(), CALL + " can only be called on FUNCTION LOAD command");
    redis.require(stack.top() == 1 || stack.top() == 2, "wrong number of arguments to " + CALL);
    redis.require(registered.size() < Library.MOST_FUNCTIONS, "too many functions in the library");
    Library.Function function = stack.top() == 1 ? fromNamed() : fromPositional();
    registered.add(new Registered(function, stack.pointer(CALLBACK)));
    stack.push(Values.TABLE, keeper);
    stack.pushCopy(CALLBACK);
    stack.setElement(-2, registered.size());
    return 0;
  }

  private Library.Function fromPositional() {
    String name = text(1, "first argument to " + CALL + " must be a string");
    requireType(CALLBACK, Values.FUNCTION, "second argument to " + CALL + " must be a function");
    return new Library.Function(name, null, List.of());
  }

  private Library.Function fromNamed() {
    requireType(
        1,
        Values.TABLE,
        "calling "
            + CALL
            + " with a single argument is only applicable to Lua table (representing named arguments).");
    String name = null;
    String description = null;
    List<String> flags = List.of();
    stack.pushNil(); // The callback's place.
    stack.pushNil();
    while (stack.next(1)) {
      requireType(-2, Values.STRING, given("named argument key") + " is not a string");
      switch (text(-2, "").toLowerCase(Locale.ROOT)) {
        case "function_name" ->
            name = text(-1, given("function_name argument") + " must be a string");
        case "description" ->
            description = text(-1, given("description argument") + " must be a string");
        case "flags" -> flags = flags(stack.top());
        case "callback" -> {
          requireType(-1, Values.FUNCTION, given("callback argument") + " must be a function");
          Values.copy(stack.slot(-1), stack.slot(CALLBACK));
        }
        default -> throw redis.failure(given("unknown argument"));
      }
      stack.pop(1);
    }
    return named(name, description, flags);
  }

  private Library.Function named(
      @Nullable String name, @Nullable String description, List<String> flags) {
    if (name == null) {
      throw redis.failure(CALL + " must get a function name argument");
    }
    requireType(CALLBACK, Values.FUNCTION, CALL + " must get a callback argument");
    return new Library.Function(name, description, flags);
  }

  private List<String> flags(int table) {
    requireType(
        table,
        Values.TABLE,
        "flags argument to " + CALL + " must be a table representing function flags");
    Set<String> flags = new HashSet<>();
    stack.pushElement(table, 1);
    for (int next = 2; !stack.isAbsent(-1); next++) {
      String flag = text(-1, "unknown flag given").toLowerCase(Locale.ROOT);
      redis.require(Script.FLAGS.contains(flag), "unknown flag given");
      flags.add(flag);
      lua.guard.checkProgress();
      stack.pop(1);
      stack.pushElement(table, next);
    }
    stack.pop(1);
    return Script.FLAGS.stream().filter(flags::contains).toList();
  }

  private String text(int index, String problem) {
    redis.require(stack.coerceToString(index), problem);
    redis.require(
        stack.length(index) <= LONGEST_DESCRIPTION,
        given("an argument") + " is longer than " + LONGEST_DESCRIPTION + " bytes");
    return stack.text(index);
  }

  private void requireType(int index, int type, String problem) {
    redis.require(stack.type(index) == type, problem);
  }

  private static String given(String what) {
    return what + " given to " + CALL;
  }
}
