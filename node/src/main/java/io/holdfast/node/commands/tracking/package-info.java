/** The commands of clients that cache: CLIENT TRACKING, and the near cache's. */
@NullMarked
package io.holdfast.node.commands.tracking;

import org.jspecify.annotations.NullMarked;
