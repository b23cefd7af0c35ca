package io.holdfast.node.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.log.ReplicationLog.Context;
import io.holdfast.node.log.ReplicationLog.Point;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReplicationLogTest {
  private static final int MB = 1 << 20;

  private final ReplicationLog log = new ReplicationLog(MB);

  @AfterEach
  void close() {
    log.close();
  }

  @Test
  void itRecordsOnlyWhileItHasACursor() {
    assertThat(log.isRecording()).isFalse();
    LogCursor first = log.open("first");
    LogCursor second = log.open("second");
    first.close();
    assertThat(log.isRecording()).isTrue();
    second.close();
    assertThat(log.isRecording()).isFalse();
  }

  @Test
  void theDatabaseAndTimeAreWrittenOnlyWhenTheyChange() {
    append(log, 0, 5, "a");
    append(log, 0, 5, "b");
    append(log, 1, 5, "c");

    assertThat(text(0, log.tail())).isEqualTo(at(0, 5) + "ab" + at(1, 5) + "c");
  }

  @Test
  void aCursorKnowsTheDatabaseAndTimeWhereItIs() {
    append(log, 2, 7, "a");
    LogCursor cursor = log.open("reader");
    append(log, 3, 8, "b");
    Point middle = log.end();
    append(log, 4, 9, "c");
    assertThat(cursor.context()).isEqualTo(new Context(2, 7));

    cursor.moveTo(middle);

    assertThat(cursor.context()).isEqualTo(new Context(3, 8));
    assertThat(text(cursor.offset(), log.tail())).isEqualTo(at(4, 9) + "c");
  }

  @Test
  void itKeepsItsBacklogAndWhatTheSlowestCursorLacks() {
    LogCursor slow = log.open("slow");
    LogCursor quick = log.open("quick");
    fill(log, 4 * MB);
    quick.moveTo(log.end());
    log.trim();
    assertThat(log.start()).isZero();

    slow.close();
    log.trim();

    assertThat(log.tail() - log.start()).isBetween((long) MB, MB + MB / 2L);
    assertThat(log.read(0, 1, (_, _) -> {})).isEqualTo(-1);
  }

  @Test
  void withNoBacklogItKeepsOnlyWhatACursorLacks() {
    try (ReplicationLog bare = new ReplicationLog(0)) {
      LogCursor cursor = bare.open("reader");
      fill(bare, 4 * MB);
      cursor.moveTo(bare.end());
      bare.trim();

      assertThat(bare.tail() - bare.start()).isLessThan(MB / 2);
    }
  }

  @Test
  void writersPauseForAnyCursorOrSnapshot() {
    LogCursor cursor = log.open("reader");
    log.open("another");
    cursor.pauseWritersAfter(100);
    assertThat(log.isBehind()).isFalse();
    fill(log, 200);
    assertThat(log.isBehind()).isTrue();
    cursor.close();
    assertThat(log.isBehind()).isFalse();

    log.snapshotIsBehind(true);
    assertThat(log.isBehind()).isTrue();
    log.snapshotIsBehind(false);
    assertThat(log.isBehind()).isFalse();
  }

  @Test
  void whatHasCommittedIsTheLeastThatAnyAcknowledgerHas() {
    AtomicLong onDisk = new AtomicLong(30);
    Acknowledger replicas = () -> -1;
    assertThat(log.committed()).isEqualTo(Long.MAX_VALUE);

    log.await(onDisk::get);
    log.await(replicas);
    assertThat(log.committed()).as("a reply that saw nothing may leave").isZero();

    log.stopAwaiting(replicas);
    assertThat(log.committed()).isEqualTo(30);
    onDisk.set(40);
    assertThat(log.committed()).isEqualTo(40);
  }

  @Test
  void itRestartsEmptyAtAnyOffset() {
    fill(log, MB);
    log.restartAt(77, new Context(1, 2));
    append(log, 1, 2, "x");

    assertThat(log.start()).isEqualTo(77);
    assertThat(text(77, log.tail())).isEqualTo("x");
  }

  private static void fill(ReplicationLog log, int bytes) {
    for (long end = log.tail() + bytes; log.tail() < end; ) {
      append(log, 0, 1, "x".repeat(1000));
    }
  }

  private static void append(ReplicationLog log, int db, long now, String record) {
    try (Buffer bytes = new Buffer()) {
      bytes.append(record.getBytes(ISO_8859_1));
      log.append(db, now, bytes.address(), bytes.size());
    }
  }

  private String text(long from, long to) {
    StringBuilder text = new StringBuilder();
    while (from + text.length() < to) {
      log.read(
          from + text.length(),
          to,
          (address, length) -> text.append(new String(Mem.toBytes(address, length), ISO_8859_1)));
    }
    return text.toString();
  }

  private static String at(int db, int now) {
    return "*3\r\n$5\r\nHF.AT\r\n$1\r\n" + db + "\r\n$1\r\n" + now + "\r\n";
  }
}
