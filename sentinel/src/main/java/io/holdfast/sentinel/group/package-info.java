/**
 * Who the sentinels are: founding a group, joining and leaving it, and finding its members when
 * their addresses change.
 */
@NullMarked
package io.holdfast.sentinel.group;

import org.jspecify.annotations.NullMarked;
