/**
 * The commands on sorted sets, in four families: by member, by range, pops, and operations on
 * several sets. The sets themselves are in {@code type.zset}.
 */
@NullMarked
package io.holdfast.node.commands.zsets;

import org.jspecify.annotations.NullMarked;
