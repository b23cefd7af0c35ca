package io.holdfast.node.control;

import io.holdfast.node.cluster.StoredCopy;
import io.holdfast.protocol.DataDirectory;
import io.holdfast.protocol.VersionedFile;
import io.holdfast.protocol.cluster.Member;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who a node is: an id for its directory's life, an incarnation for this run, and its cluster. */
public final class Identity {
  private static final int FORMAT_VERSION = 1;
  private static final int ID_BYTES = 20;
  private static final int MOST_IDLE_RUNS = 64;

  /**
   * What {@code node.json} holds.
   *
   * @param unloggedRun the latest incarnation that began to serve without a log on disk; null if
   *     that is this one, and it was of a release that keeps none
   * @param idle null unless the latest run ended while it was loading, and kept no log
   */
  record Stored(
      String id,
      long incarnation,
      String clusterId,
      @Nullable Long unloggedRun,
      @Nullable IdleRuns idle) {}

  /**
   * Runs that did nothing but load the files of an earlier one. Each may have taken its place in
   * the in-sync set, and with no log the files cannot say so.
   */
  record IdleRuns(Member filesOf, List<Member> runs) {}

  private final VersionedFile<Stored> file;
  private final Stored previous;
  private volatile Member member;
  private volatile String clusterId;
  private volatile long unloggedRun;
  private @Nullable IdleRuns idle;

  /** Reads the identity and chooses the next incarnation, which counts only once {@link #begin}. */
  public Identity(DataDirectory directory) throws IOException {
    file = directory.file("node.json", FORMAT_VERSION, Stored.class);
    previous = file.read().orElseGet(() -> new Stored(randomId(), 0, "", null, null));
    member = after(previous.id(), previous.incarnation());
    clusterId = previous.clusterId();
    unloggedRun = Objects.requireNonNullElse(previous.unloggedRun(), previous.incarnation());
  }

  private static Member after(String id, long incarnation) {
    return new Member(id, Math.max(incarnation + 1, System.currentTimeMillis()));
  }

  /** Forty hex digits, as Redis's ids have. */
  public static String randomId() {
    byte[] bytes = new byte[ID_BYTES];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  public Member member() {
    return member;
  }

  public long previousIncarnation() {
    return previous.incarnation();
  }

  /** Files that an earlier run wrote are outdated: this one may have changed the data since. */
  public long unloggedRun() {
    return unloggedRun;
  }

  /** Records this run, before it changes any data. */
  public synchronized void begin(boolean keepsLog) throws IOException {
    unloggedRun = keepsLog ? unloggedRun : member.incarnation();
    idle = null;
    write();
  }

  /**
   * Records this run, before it registers and loads these files. One that keeps no log must also
   * {@link #begin} once it has loaded them.
   *
   * @return the files, standing also for the earlier runs that never got so far
   */
  public synchronized StoredCopy beginLoading(StoredCopy files, boolean keepsLog)
      throws IOException {
    List<Member> certain = files.certain();
    IdleRuns before = previous.idle();
    List<Member> earlier =
        before != null && certain.contains(before.filesOf()) ? before.runs() : List.of();
    if (!keepsLog && !certain.isEmpty()) {
      Stream<Member> latest = earlier.stream().skip(earlier.size() < MOST_IDLE_RUNS ? 0 : 1);
      idle = new IdleRuns(certain.getLast(), Stream.concat(latest, Stream.of(member)).toList());
    }
    write();
    return files.alsoStandingFor(earlier);
  }

  /**
   * Takes a new incarnation in the same process. That is for want of a disk, so it is not recorded:
   * the next start's is higher by the clock.
   */
  void renew() {
    member = after(member.id(), member.incarnation());
  }

  /** The cluster that it belongs to, or empty. */
  String clusterId() {
    return clusterId;
  }

  synchronized void join(String id) throws IOException {
    clusterId = id;
    write();
  }

  private void write() throws IOException {
    file.write(new Stored(member.id(), member.incarnation(), clusterId, unloggedRun, idle));
  }
}
