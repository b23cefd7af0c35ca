/** SORT and SORT_RO. */
@NullMarked
package io.holdfast.node.command.sort;

import org.jspecify.annotations.NullMarked;
