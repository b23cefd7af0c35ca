package io.holdfast.sentinel.raft;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.sentinel.core.SizeLimits;
import java.nio.file.Path;
import java.util.List;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.server.RaftServerConfigKeys.Snapshot;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Where Ratis's defaults, made for large logs, do not suit a small map that must change fast. */
final class RaftSettings {
  private static final int ENTRIES_PER_SNAPSHOT = 512;
  private static final SizeInBytes SNAPSHOT_CHUNK = SizeInBytes.valueOf("1MB");

  /** Holds the largest change. In base 64 it still fits the 4 MiB of a link's frame. */
  private static final SizeInBytes MAX_MESSAGE =
      SizeInBytes.valueOf(SizeLimits.RESTORE_BYTES + 4096L);

  private static final SizeInBytes SEGMENT = SizeInBytes.valueOf("32KB");

  private RaftSettings() {}

  static RaftProperties storingIn(Path directory, int founders) {
    RaftProperties properties = new RaftProperties();
    RaftConfigKeys.Rpc.setType(properties, new LinkRpcType());
    RaftServerConfigKeys.setStorageDir(properties, List.of(directory.toFile()));
    setTimes(properties);
    setSizes(properties);
    if (founders == 1) { // It has no leader to wait for, or the pre-vote will tell it of one.
      Rpc.setFirstElectionTimeoutMin(properties, millis(20));
      Rpc.setFirstElectionTimeoutMax(properties, millis(40));
    }
    return properties;
  }

  private static void setTimes(RaftProperties properties) {
    Rpc.setTimeoutMin(properties, millis(300));
    Rpc.setTimeoutMax(properties, millis(600));
    RaftServerConfigKeys.setStagingTimeout(properties, millis(3000));
    // By default a leader that lost its majority sits out ten seconds, even if no other can win.
    RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(600));
    // By default a server that was frozen for a minute closes itself, and leaves the JVM running.
    RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(36_500, DAYS));
  }

  private static void setSizes(RaftProperties properties) {
    Log.Appender.setBufferByteLimit(properties, MAX_MESSAGE);
    Log.Appender.setSnapshotChunkSizeMax(properties, SNAPSHOT_CHUNK);
    Log.setWriteBufferSize(properties, SizeInBytes.valueOf(MAX_MESSAGE.getSize() + 1024));
    Log.setSegmentSizeMax(properties, SEGMENT);
    Log.setPreallocatedSize(properties, SEGMENT);
    // Also while a follower is away: it will be sent the snapshot.
    Log.setPurgeUptoSnapshotIndex(properties, true);
    Log.setPurgeGap(properties, 1);
    Snapshot.setAutoTriggerEnabled(properties, true);
    Snapshot.setAutoTriggerThreshold(properties, ENTRIES_PER_SNAPSHOT);
    Snapshot.setRetentionFileNum(properties, 2);
  }

  private static TimeDuration millis(long millis) {
    return TimeDuration.valueOf(millis, MILLISECONDS);
  }
}
