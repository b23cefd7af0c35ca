package io.holdfast.sentinel.group;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What never changes about a group.
 *
 * @param founders the ids of its first voters
 * @param supersedes the group that an operator gave up for lost to found this one
 */
record Charter(UUID id, List<String> founders, @Nullable UUID supersedes) {}
