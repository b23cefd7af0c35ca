/** The {@code holdfast} command: its table of verbs, and how their failures reach the user. */
@NullMarked
package io.holdfast.ops;

import org.jspecify.annotations.NullMarked;
