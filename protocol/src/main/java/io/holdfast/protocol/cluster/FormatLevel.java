package io.holdfast.protocol.cluster;

import io.holdfast.protocol.Address;
import java.util.Map;

/**
 * What the members of a cluster may send each other. Two releases run side by side during an
 * upgrade, so each node and sentinel reports the highest level that it understands, and the map
 * records the level that all do. A command, record, link or change that needs a higher one is
 * refused or waits.
 *
 * <p>The level limits only what is sent. A member takes anything up to {@link #HIGHEST} at any
 * time, since the sender may have learned of a rise first.
 *
 * <p>The map holds the level among its settings, because a member of any release passes on and
 * stores a setting that it does not know, whereas it drops an unknown field.
 */
public final class FormatLevel {
  /** Release 0.1, and any member or map that names no level. */
  public static final int FIRST = 1;

  public static final int SECOND = 2;

  /** What this release understands. A feature names its own level, never this. */
  public static final int HIGHEST = SECOND;

  /** Its key in {@link ClusterMap#settings}. No operator can set it. */
  public static final String SETTING = "format-level";

  /**
   * A member that keeps the level from rising.
   *
   * @param down it does not answer, so its release is not known; otherwise it runs an older one
   */
  public record Holdout(Address address, boolean sentinel, boolean down) {
    @Override
    public String toString() {
      return (sentinel ? "sentinel " : "node ") + address + (down ? " (down)" : "");
    }
  }

  private FormatLevel() {}

  /** The level of a message whose field for it may have been absent, and so read as 0. */
  public static int reported(int field) {
    return Math.max(FIRST, field);
  }

  public static int in(Map<String, String> settings) {
    String level = settings.get(SETTING);
    return level == null ? FIRST : Integer.parseInt(level);
  }

  /** Why a member at a lower level than its cluster's is turned away, in a line for operators. */
  public static String tooOld(int member, int cluster) {
    return "its release understands format level "
        + member
        + ", and the cluster is at level "
        + cluster
        + "; upgrade it";
  }
}
