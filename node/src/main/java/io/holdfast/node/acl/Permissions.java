package io.holdfast.node.acl;

import static java.util.stream.Collectors.toSet;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandInfo;
import io.holdfast.node.command.Keys;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One user's {@link Rules}, as a {@link Grant} for each selector. It never changes. */
final class Permissions {
  private final Grant[] grants;
  private final boolean unlimited;

  Permissions(String user, Rules rules, List<CommandInfo> table) {
    grants =
        Stream.concat(Stream.of(rules.root()), rules.selectors().stream())
            .map(selector -> new Grant(user, selector, table))
            .toArray(Grant[]::new);
    unlimited = Arrays.stream(grants).anyMatch(Grant::isUnlimited);
  }

  boolean isUnlimited() {
    return unlimited;
  }

  /** Whether one grant allows both the request and the reading of any key. */
  boolean readsEveryKey(Command command, Args args, int db) {
    return Arrays.stream(grants)
        .anyMatch(
            grant ->
                grant.readsEveryKey() && grant.check(command, command.keys(), args, db) == null);
  }

  boolean hasEveryChannelOf(Permissions earlier) {
    Set<String> channels = channels();
    return channels.contains("*") || channels.containsAll(earlier.channels());
  }

  /** See {@link Grant#check}. If none allows it, this is the denial that got furthest. */
  @Nullable Denial check(Command judged, Keys positions, Args args, int db) {
    Denial furthest = null;
    for (Grant grant : grants) {
      Denial denial = grant.check(judged, positions, args, db);
      if (denial == null) {
        return null;
      } else if (furthest == null || denial.position() > furthest.position()) {
        furthest = denial;
      }
    }
    return furthest;
  }

  private Set<String> channels() {
    return Arrays.stream(grants).flatMap(grant -> grant.channels().stream()).collect(toSet());
  }
}
