/**
 * RESP2 and RESP3 as values: the model, a bounded incremental parser and an encoder. The node's hot
 * path parses requests in place instead, and shares only {@link InlineCommand}.
 */
@NullMarked
package io.holdfast.protocol.resp;

import org.jspecify.annotations.NullMarked;
