package io.holdfast.node.state;

import io.holdfast.protocol.cluster.FormatLevel;
import org.jspecify.annotations.Nullable;

/**
 * The {@link FormatLevel} that this node may use. Whatever writes a record or opens a link that an
 * older release does not know asks here first. Replay never asks. Any thread may.
 */
public final class AgreedLevel {
  /** A node that stands alone has nobody to wait for. */
  private volatile int level = FormatLevel.HIGHEST;

  private volatile boolean known = true;
  private volatile @Nullable String holdouts;

  /** Whether every member of the cluster understands this level. */
  public boolean allows(int needed) {
    return needed <= level;
  }

  /** False from {@link #awaitMap} until a map has come. What is not allowed should wait then. */
  public boolean isKnown() {
    return known;
  }

  /** This node is part of a cluster, whose level it has yet to learn. */
  public void awaitMap() {
    known = false;
    level = FormatLevel.FIRST;
  }

  public void follow(int mapsLevel) {
    level = mapsLevel;
    known = true;
    if (mapsLevel >= FormatLevel.HIGHEST) {
      holdouts = null;
    }
  }

  /** Takes the sentinels' word on which members are behind. */
  public void heldBy(String members) {
    holdouts = members;
  }

  /** Why something is not allowed, as the text of an error, such as for {@code what} "'xadd'". */
  public String whyNot(String what) {
    String members = holdouts;
    return what
        + " needs every member of the cluster to be upgraded; "
        + (members == null ? "holdfast status names those that are not" : "waiting for " + members);
  }
}
