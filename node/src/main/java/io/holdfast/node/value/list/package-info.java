/** Lists: packed in their item while short, and then a row of chunks. */
@NullMarked
package io.holdfast.node.value.list;

import org.jspecify.annotations.NullMarked;
