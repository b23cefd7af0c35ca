/**
 * What Holdfast's processes and its client share besides their messages: addresses and ports,
 * credentials and TLS, the slot hash, JSON and stored files.
 */
@NullMarked
package io.holdfast.protocol;

import org.jspecify.annotations.NullMarked;
