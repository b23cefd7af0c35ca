/** The commands of the client port: Redis Sentinel's, and Holdfast's own. */
@NullMarked
package io.holdfast.sentinel.commands;

import org.jspecify.annotations.NullMarked;
