package io.holdfast.protocol.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.protocol.Json;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * ACL users as {@link ClusterMap#settings} holds them: under {@code user:NAME}, the rules as ACL
 * LIST prints them. Nodes enforce the rules. Sentinels read only enough of them to check a login.
 */
public final class Accounts {
  /** The purpose of the link on which a node sends a sentinel an {@link Order}. */
  public static final String LINK = "users";

  private static final String PREFIX = "user:";

  /** A change carries a user's old rules and its new ones, and must fit one entry of Raft's log. */
  private static final int MOST_BYTES_OF_ONE = 500_000;

  /** They travel with every cluster map. */
  private static final int MOST_BYTES_OF_ALL = 1 << 20;

  /**
   * The answer is a {@link ClusterSetting.Receipt}, which shows whether the change was made.
   *
   * @param mapVersion of the map in which the node read the user
   */
  public record Order(Change.SetUser change, long mapVersion) {
    private static final Change.SetUser NOTHING = new Change.SetUser("", null, null);

    /** Asks only for the receipt, which a sentinel can give with no leader. */
    public static Order toRead(long mapVersion) {
      return new Order(NOTHING, mapVersion);
    }

    public boolean onlyReads() {
      return change.equals(NOTHING);
    }
  }

  private Accounts() {}

  public static String key(String user) {
    return PREFIX + user;
  }

  static boolean isKey(String setting) {
    return setting.startsWith(PREFIX);
  }

  /** Each user's rules, by name. */
  public static SortedMap<String, String> in(Map<String, String> settings) {
    SortedMap<String, String> users = new TreeMap<>();
    settings.forEach(
        (setting, rules) -> {
          if (isKey(setting)) {
            users.put(setting.substring(PREFIX.length()), rules);
          }
        });
    return users;
  }

  /**
   * Why a user cannot be given these rules, if it cannot. Sizes are those of the stored JSON, in
   * which a control character takes six bytes. A user can always be deleted or made smaller.
   *
   * @param users each user's rules, by name
   * @param rules null to delete the user
   */
  public static Optional<String> obstacle(
      Map<String, String> users, String name, @Nullable String rules) {
    int bytes = rules == null ? 0 : Json.bytes(rules).length;
    String before = users.get(name);
    if (rules == null || (before != null && bytes <= Json.bytes(before).length)) {
      return Optional.empty();
    }
    if (bytes > MOST_BYTES_OF_ONE) {
      return Optional.of("one user's rules may come to " + MOST_BYTES_OF_ONE + " bytes at most");
    }
    Map<String, String> after = new HashMap<>(users);
    after.put(name, rules);
    return Json.bytes(after).length > MOST_BYTES_OF_ALL
        ? Optional.of("all users' rules may come to " + MOST_BYTES_OF_ALL + " bytes at most")
        : Optional.empty();
  }

  /** SHA-256 in hex, as in Redis, whose {@code #hash} rules carry over. */
  public static String hash(byte[] password) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(password));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java runtime has SHA-256", e);
    }
  }

  /**
   * Whether the user is on and has this password. The time taken tells nothing of the passwords.
   *
   * @param rules null if there is no such user
   */
  public static boolean admit(@Nullable String rules, byte[] password) {
    byte[] attempt = ("#" + hash(password)).getBytes(ISO_8859_1);
    boolean on = false;
    boolean matches = false;
    for (String rule : (rules == null ? "off" : rules).split(" ", -1)) {
      on |= rule.equals("on");
      matches |= rule.equals("nopass");
      matches |= MessageDigest.isEqual(attempt, rule.getBytes(ISO_8859_1));
    }
    return on && matches;
  }
}
