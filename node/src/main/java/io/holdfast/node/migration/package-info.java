/**
 * Slot moves: the source's {@link SlotExporter}, the target's {@link SlotImporter}, and which slots
 * a node's data stands for.
 */
@NullMarked
package io.holdfast.node.migration;

import org.jspecify.annotations.NullMarked;
