/** EVAL, EVALSHA and SCRIPT: which scripts a node knows, and what a running one may do. */
@NullMarked
package io.holdfast.node.scripting;

import org.jspecify.annotations.NullMarked;
