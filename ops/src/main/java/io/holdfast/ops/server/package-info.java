/** The verbs that run a server in this process, and their logging and shutdown. */
@NullMarked
package io.holdfast.ops.server;

import org.jspecify.annotations.NullMarked;
