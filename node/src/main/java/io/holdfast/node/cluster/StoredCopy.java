package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.Member;
import java.util.ArrayList;
import java.util.List;

/**
 * What a node's files say at its start, before their keys are loaded, and what follows from that:
 * for which earlier incarnations the files hold every acknowledged write.
 *
 * <p>A process that was killed left its writes with the kernel, but a host that rebooted may have
 * lost those that were not flushed. Files are read up to their first gap, so a run is whole if the
 * run after it began on the same boot.
 *
 * @param label the history and the offset at the end of the files. Its history is empty if the log
 *     continues a snapshot that was not exact, as one from {@code SAVE} is not.
 * @param runs the latest incarnations that kept this log, oldest first, without the present one;
 *     none if there is only a snapshot, or if the log is damaged before its tail
 * @param bootId of the host at present; empty if the system does not tell
 * @param ageMillis how long ago the last record was written, by the wall clock
 */
public record StoredCopy(SnapshotLabel label, List<Run> runs, String bootId, long ageMillis) {

  /**
   * One incarnation's part of the log. Its mark is flushed before the node registers.
   *
   * @param ending the last that the files say of it
   */
  public record Run(Member member, String bootId, Ending ending) {}

  /** How a run ended. */
  public enum Ending {
    /** It was acknowledging writes that it had not flushed. */
    WRITING,
    /** It had flushed all that it acknowledged, and was flushing each write. */
    FLUSHING,
    /** It flushed everything and stopped. */
    STOPPED,
    /** A write or a flush had failed, and the files had yet to be written anew. */
    FAILED
  }

  public StoredCopy {
    runs = List.copyOf(runs);
  }

  /** A snapshot with no log after it. */
  public static StoredCopy of(SnapshotLabel label, long ageMillis) {
    return new StoredCopy(label, List.of(), "", ageMillis);
  }

  /** The same files, which these incarnations acknowledged nothing beyond either. */
  public StoredCopy alsoStandingFor(List<Member> others) {
    List<Member> all = new ArrayList<>(label.standsFor());
    all.addAll(others);
    return new StoredCopy(
        new SnapshotLabel(label.clusterId(), label.shard(), label.history(), label.offset(), all),
        runs,
        bootId,
        ageMillis);
  }

  /** The incarnations that acknowledged nothing beyond these files. */
  public List<Member> certain() {
    List<Member> members = new ArrayList<>(label.standsFor());
    for (int i = 0; i < runs.size(); i++) {
      if (isWhole(runs.get(i), i + 1 < runs.size() ? runs.get(i + 1).bootId() : bootId)) {
        members.add(runs.get(i).member());
      }
    }
    return members;
  }

  /** The incarnations whose last acknowledged writes may be missing. */
  public List<Member> inDoubt() {
    List<Member> certain = certain();
    return runs.stream().map(Run::member).filter(member -> !certain.contains(member)).toList();
  }

  private static boolean isWhole(Run run, String nextBootId) {
    return switch (run.ending()) {
      case FLUSHING, STOPPED -> true;
      case WRITING -> !nextBootId.isEmpty() && nextBootId.equals(run.bootId());
      case FAILED -> false;
    };
  }
}
