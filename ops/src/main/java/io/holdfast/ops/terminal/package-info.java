/**
 * What every verb shares in talking to a person: colour, tables, questions and one-line failures.
 */
@NullMarked
package io.holdfast.ops.terminal;

import org.jspecify.annotations.NullMarked;
