/**
 * Streams: entries packed into chunks, and consumer groups with their pending entries. Everything
 * that is looked up or listed in order is in one kind of B+ tree, in the value's own blocks.
 */
@NullMarked
package io.holdfast.node.value.stream;

import org.jspecify.annotations.NullMarked;
