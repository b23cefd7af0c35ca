package io.holdfast.ops.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.node.acl.Users;
import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.load.Destination;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * What a cluster holds outside its shards.
 *
 * @param users each one's rules as ACL LIST gives them, a character to a byte
 * @param settings the value in force of each {@link ClusterSetting}
 */
record UsersAndSettings(Map<String, String> users, Map<String, String> settings) {
  /** Well within what one ACL command may carry. */
  private static final int RULE_BYTES = 32 << 10;

  /** A word, or a selector in its brackets. */
  private static final Pattern RULE = Pattern.compile("\\(.*?\\)(?= |\\z)|[^ ]+", Pattern.DOTALL);

  static UsersAndSettings of(Destination servers) throws InterruptedException {
    UsersAndSettings state =
        servers.patiently(
            () -> {
              try (ServerConnection node = servers.open()) {
                return new UsersAndSettings(usersOf(node), settingsOf(node));
              }
            });
    Optional<Cluster> cluster = servers.cluster();
    if (cluster.isPresent()) {
      boolean lossy = cluster.get().status().map().lossyFailover();
      state.settings.put(ClusterMap.LOSSY_FAILOVER, lossy ? "yes" : "no");
    }
    return state;
  }

  /** The users that {@code present} has too, with other rules. */
  List<String> usersReplacedIn(UsersAndSettings present) {
    return differing(users, present.users).keySet().stream()
        .filter(present.users::containsKey)
        .toList();
  }

  /** Changes what differs from {@code present}. Returns false if anything was refused. */
  boolean restore(Destination servers, UsersAndSettings present, Terminal terminal)
      throws InterruptedException {
    boolean complete = true;
    for (Map.Entry<String, String> user : differing(users, present.users).entrySet()) {
      try {
        setUser(servers, user.getKey(), user.getValue());
      } catch (ServerException e) {
        terminal.remark("user " + user.getKey() + " is not restored: " + e.getMessage());
        complete = false;
      }
    }
    Map<String, String> changed = differing(settings, present.settings);
    changed.keySet().retainAll(present.settings.keySet()); // A lone node has no failover.
    for (Map.Entry<String, String> setting : changed.entrySet()) {
      try {
        set(servers, setting.getKey(), setting.getValue());
        terminal.print("Set " + setting.getKey() + " to '" + setting.getValue() + "'.");
      } catch (ServerException | Failure e) {
        terminal.remark(
            "%s is not set to '%s': %s"
                .formatted(setting.getKey(), setting.getValue(), e.getMessage()));
        complete = false;
      }
    }
    return complete;
  }

  private static Map<String, String> usersOf(ServerConnection node) {
    Map<String, String> users = new TreeMap<>();
    for (Resp line : node.call("ACL", "LIST").asList()) {
      String[] words = new String(line.asBytes(), ISO_8859_1).split(" ", 3);
      users.put(words[1], words[2]);
    }
    users.remove(Users.DEFAULT); // Its password is the process's own.
    return users;
  }

  private static Map<String, String> settingsOf(ServerConnection node) {
    Map<String, String> settings = new TreeMap<>();
    for (ClusterSetting setting : ClusterSetting.values()) {
      List<Resp> found = node.call("CONFIG", "GET", setting).asList();
      if (!found.isEmpty() && setting.followsConfigSet()) {
        settings.put(setting.toString(), found.getLast().asText());
      }
    }
    return settings;
  }

  private static void setUser(Destination servers, String name, String rules)
      throws InterruptedException {
    servers.patiently(
        () -> {
          try (ServerConnection node = servers.open()) {
            List<Object> words = new ArrayList<>(List.of("ACL", "SETUSER", name, "reset"));
            int bytes = 0;
            for (String rule : RULE.matcher(rules).results().map(MatchResult::group).toList()) {
              if (bytes > 0 && bytes + rule.length() > RULE_BYTES) {
                node.call(words.toArray());
                words.subList(3, words.size()).clear();
                bytes = 0;
              }
              words.add(rule.getBytes(ISO_8859_1));
              bytes += rule.length() + 1;
            }
            return node.call(words.toArray());
          }
        });
  }

  private static void set(Destination servers, String name, String value)
      throws InterruptedException {
    if (name.equals(ClusterMap.LOSSY_FAILOVER)) {
      servers.cluster().orElseThrow().orderWithSecret(List.of("HOLDFAST", "SET", name, value));
      return;
    }
    servers.patiently(
        () -> {
          try (ServerConnection node = servers.open()) {
            return node.call("CONFIG", "SET", name, value);
          }
        });
  }

  private static Map<String, String> differing(
      Map<String, String> wanted, Map<String, String> present) {
    Map<String, String> differing = new TreeMap<>(wanted);
    differing.entrySet().removeAll(present.entrySet());
    return differing;
  }
}
