/** The Redis protocol's front end: parses requests where they lie, and runs them in batches. */
@NullMarked
package io.holdfast.node.resp;

import org.jspecify.annotations.NullMarked;
