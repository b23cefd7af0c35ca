package io.holdfast.node.control;

import io.holdfast.protocol.DataDirectory;
import io.holdfast.protocol.VersionedFile;
import io.holdfast.protocol.cluster.Member;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Who a node is: an id for its directory's life, an incarnation for this run, and its cluster. */
public final class Identity {
  private static final int FORMAT_VERSION = 1;
  private static final int ID_BYTES = 20;

  /** What {@code node.json} holds. */
  record Stored(String id, long incarnation, String clusterId) {}

  private final VersionedFile<Stored> file;
  private final Stored previous;
  private final Member member;

  /** Reads the identity and chooses the next incarnation, which counts only once {@link #begin}. */
  public Identity(DataDirectory directory) throws IOException {
    file = directory.file("node.json", FORMAT_VERSION, Stored.class);
    previous = file.read().orElseGet(() -> new Stored(randomId(), 0, ""));
    long incarnation = Math.max(previous.incarnation() + 1, System.currentTimeMillis());
    member = new Member(previous.id(), incarnation);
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

  /** Records this run, before it changes any data. */
  public void begin() throws IOException {
    join(previous.clusterId());
  }

  /** The cluster it belonged to when it started, or empty. */
  String clusterId() {
    return previous.clusterId();
  }

  void join(String clusterId) throws IOException {
    file.write(new Stored(member.id(), member.incarnation(), clusterId));
  }
}
