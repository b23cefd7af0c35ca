/** The commands on hashes, and the listings that sets share with them. */
@NullMarked
package io.holdfast.node.command.hashes;

import org.jspecify.annotations.NullMarked;
