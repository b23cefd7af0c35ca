/** The Java client. */
@NullMarked
package io.holdfast.client;

import org.jspecify.annotations.NullMarked;
