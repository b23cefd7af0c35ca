/**
 * What a shard's nodes agree on besides its keys: the time, reply records, CAS tokens and a delayed
 * flush.
 */
@NullMarked
package io.holdfast.node.state;

import org.jspecify.annotations.NullMarked;
