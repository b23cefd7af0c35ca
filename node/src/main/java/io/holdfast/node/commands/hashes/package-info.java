/** The commands on hashes, and the listings that sets share with them. */
@NullMarked
package io.holdfast.node.commands.hashes;

import org.jspecify.annotations.NullMarked;
