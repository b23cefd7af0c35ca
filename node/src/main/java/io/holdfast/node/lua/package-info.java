/**
 * Runs scripts on the real Lua 5.1, through {@code java.lang.foreign}.
 *
 * <p>{@link io.holdfast.node.lua.ScriptEngine} is the way in, and {@link
 * io.holdfast.node.lua.ScriptHost} is all that a script can reach. {@code Interpreter} explains how
 * errors and kills cross between Lua and Java. {@code Values}, {@code Threads} and {@code
 * Collector} own the layouts of Lua's C structures, which are read in place on every hot path.
 */
@NullMarked
package io.holdfast.node.lua;

import org.jspecify.annotations.NullMarked;
