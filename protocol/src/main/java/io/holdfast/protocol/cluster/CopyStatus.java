package io.holdfast.protocol.cluster;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node says of its copy of the data, and of the disk that the copy is kept on.
 *
 * @param restarted the copy is as the node's files left it: it has neither led nor followed since
 * @param inDoubt the in-sync member that this node was before it restarted, if its files may lack
 *     the last writes that this member acknowledged
 * @param loadingPercent how far it is with loading its files, if it is loading them
 * @param defect why the copy is not served unless an operator accepts a loss, in a line for
 *     operators
 */
public record CopyStatus(
    boolean restarted,
    List<Member> inDoubt,
    @Nullable Integer loadingPercent,
    @Nullable String defect,
    @Nullable DiskFault diskFault) {

  /** There is nothing to tell. */
  public static final CopyStatus SOUND = new CopyStatus(false, List.of(), null, null, null);

  public boolean loading() {
    return loadingPercent != null;
  }
}
