/** MULTI, EXEC and WATCH: queued commands that run under all of their locks at once. */
@NullMarked
package io.holdfast.node.commands.transactions;

import org.jspecify.annotations.NullMarked;
