/** Commands about the connection itself: greeting, logging in and CLIENT. */
@NullMarked
package io.holdfast.node.commands.connection;

import org.jspecify.annotations.NullMarked;
