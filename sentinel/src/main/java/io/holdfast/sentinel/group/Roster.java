package io.holdfast.sentinel.group;

import io.holdfast.sentinel.raft.Raft;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The group as one sentinel knows it at one moment.
 *
 * @param raft null while this sentinel is blank
 * @param leader the leader's id, if there is one
 * @param waiting why this sentinel has no part in decisions, in a line for operators; else null
 */
public record Roster(
    Contact self,
    @Nullable Raft raft,
    List<Contact> voters,
    @Nullable String leader,
    @Nullable String waiting) {}
