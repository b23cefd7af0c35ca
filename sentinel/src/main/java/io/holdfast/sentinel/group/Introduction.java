package io.holdfast.sentinel.group;

import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.sentinel.raft.Voters;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a sentinel introduces itself to another, and what it is answered.
 *
 * @param charter its group's; null while it is blank
 * @param cofounders while blank, the ids behind its {@code --sentinels}, once all have answered
 * @param joining it has never been a voter, and asks the leader to make it one
 * @param contacts where it believes the voters to be
 * @param fault why it is out of service, if it is
 * @param level the highest {@link FormatLevel} that it understands
 */
record Introduction(
    Contact self,
    @Nullable Charter charter,
    List<String> cofounders,
    boolean joining,
    boolean leader,
    Voters voters,
    List<Contact> contacts,
    @Nullable String fault,
    int level) {

  Introduction {
    level = FormatLevel.reported(level);
  }

  String id() {
    return self.id();
  }
}
