/**
 * Numbers and RESP as bytes in native memory: what requests, replies and the log are all written
 * in.
 */
@NullMarked
package io.holdfast.node.text;

import org.jspecify.annotations.NullMarked;
