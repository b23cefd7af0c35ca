package io.holdfast.node.control;

import io.holdfast.protocol.DataDirectory;
import io.holdfast.protocol.VersionedFile;
import io.holdfast.protocol.cluster.Member;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Who a node is: an id for its directory's life, an incarnation for this run, and its cluster. */
public final class Identity {
  private static final int FORMAT_VERSION = 1;
  private static final int ID_BYTES = 20;

  /**
   * What {@code node.json} holds.
   *
   * @param unloggedRun the latest incarnation that began to serve without a log on disk; null if
   *     that is this one, and it was of a release that keeps none
   */
  record Stored(String id, long incarnation, String clusterId, @Nullable Long unloggedRun) {}

  private final VersionedFile<Stored> file;
  private final Stored previous;
  private volatile Member member;
  private volatile String clusterId;
  private volatile long unloggedRun;

  /** Reads the identity and chooses the next incarnation, which counts only once {@link #begin}. */
  public Identity(DataDirectory directory) throws IOException {
    file = directory.file("node.json", FORMAT_VERSION, Stored.class);
    previous = file.read().orElseGet(() -> new Stored(randomId(), 0, "", null));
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
    write();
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
    file.write(new Stored(member.id(), member.incarnation(), clusterId, unloggedRun));
  }
}
