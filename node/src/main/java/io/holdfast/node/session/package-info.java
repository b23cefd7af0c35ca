/**
 * What the node remembers about each client: a {@link Session}, in parts, and the list of them all.
 */
@NullMarked
package io.holdfast.node.session;

import org.jspecify.annotations.NullMarked;
