package io.holdfast.ops.importer;

import io.holdfast.node.rdb.RdbException;
import io.holdfast.ops.importer.KeyReader.Dump;
import io.holdfast.ops.load.Destination;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Compares the types, values and TTLs of a source and a destination. A key that differs is looked
 * at again after a pause, since its last change may have been on its way.
 */
final class Comparison {
  private static final int LOOKS = 4;
  private static final Duration PAUSE = Duration.ofMillis(300);
  private static final int MOST_SUSPECTS = 20_000;
  private static final long TTL_TOLERANCE_MILLIS = 2000;

  private final Source source;
  private final Destination destination;
  private final Tally tally;

  Comparison(Source source, Destination destination, Tally tally) {
    this.source = source;
    this.destination = destination;
    this.tally = tally;
  }

  void run() throws InterruptedException {
    try (var target = new KeyReader(destination.open())) {
      for (Source.Master master : source.masters()) {
        try (var origin = new KeyReader(source.open(master.address()))) {
          for (int database : origin.databases().stream().filter(source::includes).toList()) {
            compare(database, origin, target);
          }
        }
      }
      Surplus.find(
          source,
          target,
          (key, _) -> {
            if (target.missing(List.of(key)).isEmpty()) {
              tally.list(key, "the source does not have them");
            }
          });
    }
  }

  private void compare(int database, KeyReader origin, KeyReader target) {
    origin.select(database);
    if (!target.select(database)) {
      origin.scan(keys -> keys.forEach(key -> tally.list(key, "there is no database " + database)));
      return;
    }
    List<byte[]> suspects = new ArrayList<>();
    origin.scan(
        keys -> {
          suspects.addAll(look(keys, origin, target, false));
          if (suspects.size() > MOST_SUSPECTS) {
            settle(suspects, origin, target);
          }
        });
    settle(suspects, origin, target);
  }

  private void settle(List<byte[]> suspects, KeyReader origin, KeyReader target) {
    List<byte[]> left = suspects;
    for (int look = 2; look <= LOOKS && !left.isEmpty(); look++) {
      LockSupport.parkNanos(PAUSE.toNanos());
      left = look(left, origin, target, look == LOOKS);
    }
    suspects.clear();
  }

  /** Returns the keys that differ, which the last look also lists. */
  private List<byte[]> look(List<byte[]> keys, KeyReader origin, KeyReader target, boolean last) {
    List<byte[]> differing = new ArrayList<>();
    for (List<byte[]> page : origin.paginate(keys)) {
      List<Dump> theirs = origin.dump(page);
      List<Dump> ours = target.dump(page);
      for (int i = 0; i < page.size(); i++) {
        String difference = difference(theirs.get(i), ours.get(i));
        if (difference == null) {
          tally.done();
        } else if (last) {
          tally.list(page.get(i), difference);
        } else {
          differing.add(page.get(i));
        }
      }
    }
    return differing;
  }

  private static @Nullable String difference(Dump theirs, Dump ours) {
    for (Dump dump : List.of(theirs, ours)) {
      if (dump.payload() instanceof Resp.Err error) {
        return "DUMP was answered with " + error.code();
      }
    }
    if (theirs.payload().isNil() || ours.payload().isNil()) {
      return !theirs.payload().isNil()
          ? "they are missing"
          : ours.payload().isNil() ? null : "the source does not have them";
    }
    try {
      Fingerprint original = Fingerprint.of(theirs.payload().asBytes());
      Fingerprint copy = Fingerprint.of(ours.payload().asBytes());
      if (!original.equals(copy)) {
        return original.type() == copy.type() ? "their values differ" : "their types differ";
      }
    } catch (RdbException e) {
      return e.problem();
    }
    return Math.abs(theirs.expiresAt() - ours.expiresAt()) > TTL_TOLERANCE_MILLIS
        ? "their TTLs differ"
        : null;
  }
}
