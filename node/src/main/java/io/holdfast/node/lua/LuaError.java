package io.holdfast.node.lua;

/** Thrown by a library function, and raised in Lua once the function's Java frames are gone. */
final class LuaError extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int NO_ARGUMENT = -1;
  private static final int VALUE_ON_TOP = -2;

  private final int argument;

  /** Like {@code luaL_error}: the script's position goes in front of the message. */
  LuaError(String message) {
    this(NO_ARGUMENT, message);
  }

  private LuaError(int argument, String message) {
    super(message, null, false, false);
    this.argument = argument;
  }

  /** Like {@code luaL_argerror}. */
  static LuaError badArgument(int argument, String problem) {
    return new LuaError(argument, problem);
  }

  /** Like {@code lua_error}: raises the value on top of the stack as it is. */
  static LuaError valueOnTop() {
    return new LuaError(VALUE_ON_TOP, "");
  }

  /** Leaves the value to raise on top of the stack. */
  void push(LuaStack stack, CallSites sites) {
    if (argument == VALUE_ON_TOP) {
      return;
    }
    String message = getMessage();
    if (argument != NO_ARGUMENT) {
      CallSites.Site callee = sites.at(stack.thread(), 0);
      int number = callee.isMethod() ? argument - 1 : argument;
      message = "bad argument #" + number + " to '" + callee.name() + "' (" + message + ")";
    }
    stack.setTop(0);
    stack.pushUnmetered(sites.at(stack.thread(), 1).prefix() + message);
  }
}
