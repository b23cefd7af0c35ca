package io.holdfast.ops.admin;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Loss;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.core.ShardView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Answers "is my data safe?". It is if every shard serves, and would lose nothing and serve again
 * by itself should any one of its nodes die now. {@code holdfast status}, the dashboard, the
 * metrics and the log all show this one answer.
 */
public final class Health {
  private static final String MEND_DISK =
      "Free space in the --dir of each sentinel that is out of service, or mend its disk. It resumes by itself.";

  private static final String WAIT = "Wait for it: holdfast status --wait 5m";

  public enum Level {
    /** The data is not safe. */
    DANGER,
    /** It is, but something is down or still catching up. */
    WARNING,
    /** All runs as it was set up, and the set-up has a weakness. */
    NOTE
  }

  public record Finding(Level level, String problem, String advice) {}

  private final List<Finding> findings = new ArrayList<>();

  private final Map<Address, Info> servers;
  private final Verdict verdict;

  public Health(Status status) {
    this(status, Map.of());
  }

  /** With the notes that the servers' {@code INFO} gives cause for. */
  Health(Status status, Map<Address, Info> servers) {
    this.servers = servers;
    status.shards().forEach(view -> checkLosses(view.shard()));
    if (status.behind()) {
      explainDoubt(status);
    } else {
      checkCluster(status);
    }
    findings.addAll(ServerNotes.of(status, servers));
    findings.sort(Comparator.comparing(Finding::level));
    verdict = status.behind() ? Verdict.UNKNOWN : gravest();
  }

  private Verdict gravest() {
    return switch (findings.isEmpty() ? Level.NOTE : findings.getFirst().level()) {
      case DANGER -> Verdict.UNSAFE;
      case WARNING -> Verdict.DEGRADED;
      case NOTE -> Verdict.SAFE;
    };
  }

  /** What a sentinel that is behind thinks of masters and nodes is not worth acting on. */
  private void explainDoubt(Status status) {
    String subject = "Sentinel " + status.self() + " has not caught up with the cluster";
    if (status.waiting() == null) {
      add(Level.WARNING, subject + ".", WAIT);
    } else {
      add(Level.WARNING, subject + ": " + status.waiting() + ".", mendGroup(status));
    }
    checkSentinelDisks(status);
    checkRejectedSentinels(status);
  }

  private void checkCluster(Status status) {
    checkSentinels(status);
    if (status.shards().isEmpty()) {
      add(Level.DANGER, "No node has joined.", "Start holdfast node with --sentinels and --shard.");
    }
    status.shards().forEach(view -> checkShard(view, status));
    checkUpgrade(status);
    if (status.map().lossyFailover()) {
      add(
          Level.NOTE,
          "lossy-failover is on: a shard whose in-sync copies are all down promotes a stale one.",
          "If the latest writes matter more than a quick return: holdfast set lossy-failover no");
    }
  }

  /** Gravest first. */
  public List<Finding> findings() {
    return findings;
  }

  public Verdict verdict() {
    return verdict;
  }

  public boolean isSafe() {
    return verdict == Verdict.SAFE || verdict == Verdict.DEGRADED;
  }

  /** Whether every process is up and caught up, so that one may be restarted. */
  boolean isWhole() {
    return verdict == Verdict.SAFE;
  }

  public static boolean isDown(ShardView.Node node) {
    return node.subjectivelyDown() || node.objectivelyDown();
  }

  /** The nodes that are up and hold every acknowledged write. */
  public static List<ShardView.Node> copies(ShardView view) {
    return view.nodes().stream()
        .filter(node -> node.inSync() && !isDown(node) && isSound(node.copy()))
        .toList();
  }

  /** Whether the shard has a master that answers, and that has begun to serve. */
  public static boolean isServing(ShardView view) {
    return view.waiting() == null
        && view.nodes().stream().anyMatch(node -> node.master() && node.online());
  }

  private static boolean isSound(CopyStatus copy) {
    return !copy.loading() && copy.defect() == null && copy.diskFault() == null;
  }

  private static String mendGroup(Status status) {
    return status.sentinels().stream().anyMatch(voter -> voter.fault() != null)
        ? MEND_DISK
        : "Start the missing sentinels. If most are gone for good, see holdfast recover --help.";
  }

  private void checkSentinelDisks(Status status) {
    for (Status.Voter voter : status.sentinels()) {
      if (voter.fault() != null) {
        add(
            Level.WARNING,
            "Sentinel " + voter.address() + " is out of service: " + voter.fault() + ".",
            MEND_DISK);
      }
    }
  }

  private void checkRejectedSentinels(Status status) {
    for (Status.Voter voter : status.sentinels()) {
      String rejection = status.rejections().get(voter.address().toString());
      if (rejection != null) {
        addRejected("Sentinel " + voter.address(), rejection);
      }
    }
  }

  private void addRejected(String subject, String rejection) {
    add(
        Level.WARNING,
        subject + " is shut out: " + rejection + ".",
        "Give it the same cluster secret as the others and, with TLS, a certificate for its own host. Then restart it.");
  }

  private void checkSentinels(Status status) {
    checkSentinelDisks(status);
    checkRejectedSentinels(status);
    if (status.waiting() != null) {
      add(Level.DANGER, "No master can be replaced: " + status.waiting() + ".", mendGroup(status));
      return;
    }
    for (Status.Voter voter : status.sentinels()) {
      boolean rejected = status.rejections().containsKey(voter.address().toString());
      if (voter.down() && voter.fault() == null && !rejected) {
        add(Level.WARNING, "Sentinel " + voter.address() + " is down.", restart(voter.address()));
      }
    }
    if (status.sentinels().size() < 3) {
      add(
          Level.NOTE,
          "With "
              + Text.count(status.sentinels().size(), "sentinel")
              + ", losing one stops failovers.",
          "Run three, on three hosts.");
    }
  }

  /** A note, so that {@code status --wait} lets a rolling upgrade go on to the next host. */
  private void checkUpgrade(Status status) {
    if (status.holdouts().isEmpty()) {
      return;
    }
    boolean anyDown = status.holdouts().stream().anyMatch(FormatLevel.Holdout::down);
    add(
        Level.NOTE,
        "An upgrade is under way, and the new release's features wait for "
            + status.holdouts().stream().map(String::valueOf).collect(Collectors.joining(", "))
            + ".",
        "Start each with the new release."
            + (anyDown ? " If one is gone for good: holdfast forget ADDRESS" : ""));
  }

  private void checkLosses(Shard shard) {
    for (Loss loss : shard.losses()) {
      add(
          Level.DANGER,
          "Shard " + shard.name() + " " + loss + ".",
          "When you have dealt with that: holdfast dismiss " + shard.name());
    }
  }

  private void checkShard(ShardView view, Status status) {
    Shard shard = view.shard();
    List<ShardView.Node> copies = copies(view);
    int leastReplicas =
        Integer.parseInt(
            status
                .map()
                .settings()
                .getOrDefault(ClusterSetting.MIN_REPLICAS_TO_WRITE.toString(), "0"));
    if (!isServing(view)) {
      add(
          Level.DANGER,
          "Shard "
              + shard.name()
              + " is not serving: "
              + requireNonNullElse(view.waiting(), "its master has yet to begin")
              + ".",
          requireNonNullElse(
              view.advice(), "This should pass by itself; holdfast events shows the progress."));
    } else if (leastReplicas > 0 && copies.size() <= leastReplicas) {
      add(
          Level.DANGER,
          "Shard "
              + shard.name()
              + " takes no writes: it has fewer in-sync replicas than min-replicas-to-write, which is "
              + leastReplicas
              + ".",
          "Bring a replica back or add one. To write with fewer: holdfast set min-replicas-to-write "
              + Math.max(0, copies.size() - 1));
    } else if (copies.size() < 2) {
      add(
          Level.DANGER,
          "Shard " + shard.name() + " has no in-sync replica: if its master dies, data is lost.",
          shard.replicas().stream().allMatch(node -> node.standby())
              ? "Start another node with --shard " + shard.name() + "."
              : "Bring a replica back, and let it catch up.");
    } else if (shareOneRemoteHost(copies)) {
      add(
          Level.NOTE,
          "Every in-sync copy of shard " + shard.name() + " is on one host.",
          "Run a replica on another.");
    }
    view.nodes().forEach(node -> checkNode(shard, node, status));
    if (shard.slots().isEmpty()) {
      add(Level.NOTE, "Shard " + shard.name() + " has no slots.", "Run holdfast rebalance.");
    }
  }

  private void checkNode(Shard shard, ShardView.Node node, Status status) {
    String subject = "Node " + node.info().address() + " of shard " + shard.name();
    CopyStatus copy = node.copy();
    String rejection = status.rejections().get(node.info().address().toString());
    if (rejection != null) {
      addRejected(subject, rejection);
    } else if (isDown(node)) {
      add(
          Level.WARNING,
          subject + " is down.",
          node.forgettable()
              ? restart(node.info().address())
              : "Start it again: the shard counts on its data.");
    } else if (copy.diskFault() != null) {
      add(
          Level.DANGER,
          subject + " takes no writes, because its disk " + copy.diskFault() + ".",
          "Free space in its --dir, or mend the disk. It resumes by itself.");
    } else if (copy.loading()) {
      add(Level.WARNING, subject + " is loading its files (" + copy.loadingPercent() + "%).", WAIT);
    } else if (copy.defect() != null) {
      add(
          Level.WARNING,
          subject + " does not serve its data, because " + copy.defect() + ".",
          "It syncs by itself once the shard has another master, and keeps its old files aside.");
    } else if (node.obstacle() != null) {
      add(
          Level.WARNING,
          subject + " cannot sync: " + node.obstacle() + ".",
          "It keeps trying, and syncs by itself once the cause is gone.");
    } else if (!node.online() && !node.master() && !shard.failingOver()) {
      add(Level.WARNING, subject + " is catching up.", WAIT);
    } else if (node.inSync()
        && !status.map().settings().containsKey(ClusterSetting.MAXMEMORY.toString())
        && !servers.containsKey(node.info().address())
        && node.info().maxmemory() < shard.masterNode().maxmemory()) {
      add(
          Level.NOTE,
          subject
              + " started with less memory than its master, which holds no more than fits there.",
          "Give the nodes of a shard the same --maxmemory.");
    }
  }

  /** A cluster on loopback is on one host by intent. */
  private static boolean shareOneRemoteHost(List<ShardView.Node> nodes) {
    List<String> hosts =
        nodes.stream().map(node -> node.info().address().host()).distinct().toList();
    return hosts.size() == 1 && !hosts.getFirst().matches("127\\..*|::1|localhost");
  }

  private static String restart(Address address) {
    return "Start it again or, if it is gone for good: holdfast forget " + address;
  }

  private void add(Level level, String problem, String advice) {
    findings.add(new Finding(level, problem, advice));
  }
}
