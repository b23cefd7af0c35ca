/** Commands on keys of any type, and on whole databases. */
@NullMarked
package io.holdfast.node.commands.keys;

import org.jspecify.annotations.NullMarked;
