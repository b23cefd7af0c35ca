/**
 * The handlers, in a package for each family. This package has what several families share:
 * cursors, ranges, deadlines and waiting for elements.
 */
@NullMarked
package io.holdfast.node.commands;

import org.jspecify.annotations.NullMarked;
