/**
 * The Java client. Start at {@link io.holdfast.client.HoldfastClient}.
 *
 * <p>Inside, a typed method builds a {@code Command}; the {@code Engine} wraps it in a {@code
 * Call}; the {@code Router} takes that to an {@code Endpoint} and its {@code Connection}; and
 * {@code Discovery} keeps the router's map fresh. Each command is written once, in an {@code
 * AsyncXCommands} interface. The blocking {@code XCommands} only forward to those, and {@code
 * BlockingFormsTest} writes them.
 */
@NullMarked
package io.holdfast.client;

import org.jspecify.annotations.NullMarked;
