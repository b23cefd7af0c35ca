/** The client port: connections, dispatch and subscriptions. It knows no particular command. */
@NullMarked
package io.holdfast.sentinel.server;

import org.jspecify.annotations.NullMarked;
