/**
 * The Java client. Start at {@link io.holdfast.client.HoldfastClient}.
 *
 * <p>Inside, a typed method builds a {@code Command}; the {@code Engine} wraps it in a {@code
 * Call}; the {@code Router} takes that to an {@code Endpoint} and its {@code Connection}; and
 * {@code Discovery} keeps the router's map fresh. The build derives each {@code AsyncXCommands}
 * interface from {@code XCommands}.
 */
@NullMarked
package io.holdfast.client;

import org.jspecify.annotations.NullMarked;
