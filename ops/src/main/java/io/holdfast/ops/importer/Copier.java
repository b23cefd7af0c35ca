package io.holdfast.ops.importer;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Copies the selected database of one server to that of another.
 *
 * <p>Each page of SCAN is sized with MEMORY USAGE. Small keys then travel in pipelined batches, and
 * large ones alone, in pages, so that neither server stalls and our memory stays bounded. A key
 * that cannot be written whole is removed again: a cache may miss, but must not answer with half.
 */
final class Copier {
  private static final int SCAN_KEYS = 1000;
  private static final long LARGE_KEY_BYTES = 256 * 1024;
  private static final long BATCH_BYTES = 4 * 1024 * 1024;
  private static final long NO_EXPIRY = -1;
  private static final long NO_KEY = -2;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Key(byte[] name, Kind kind) {}

  /** A key, and how many commands of a pipeline write it. */
  private record Write(Key key, int commands) {}

  private final ServerConnection source;
  private final ServerConnection target;
  private final Tally tally;
  private final boolean fieldsExpire;

  /** {@code fieldsExpire} says that some hash in the database has fields with their own TTL. */
  Copier(ServerConnection source, ServerConnection target, Tally tally, boolean fieldsExpire) {
    this.source = source;
    this.target = target;
    this.tally = tally;
    this.fieldsExpire = fieldsExpire;
  }

  void copyAll() {
    String cursor = Kind.START;
    do {
      List<Resp> page = source.call("SCAN", cursor, "COUNT", SCAN_KEYS).asList();
      cursor = page.get(0).asText();
      copy(page.get(1).asList().stream().map(Resp::asBytes).toList());
      tally.showProgress();
    } while (!cursor.equals(Kind.START));
  }

  private void copy(List<byte[]> names) {
    List<List<Object>> questions = new ArrayList<>();
    for (byte[] name : names) {
      questions.add(List.of("TYPE", name));
      questions.add(List.of("MEMORY", "USAGE", name));
    }
    Iterator<Resp> answers = source.pipeline(questions).iterator();
    List<Key> batch = new ArrayList<>();
    long batchBytes = 0;
    for (byte[] name : names) {
      Optional<Key> key = classify(name, answers.next());
      long bytes = answers.next() instanceof Resp.Int(long size) ? size : Long.MAX_VALUE;
      if (key.isEmpty()) {
        continue;
      }
      if (bytes > LARGE_KEY_BYTES || mayHaveExpiringFields(key.get())) {
        copyInPages(key.get());
        continue;
      }
      batch.add(key.get());
      batchBytes += bytes;
      if (batchBytes > BATCH_BYTES) {
        copyTogether(batch);
        batch.clear();
        batchBytes = 0;
      }
    }
    copyTogether(batch);
  }

  private Optional<Key> classify(byte[] name, Resp type) {
    if (type instanceof Resp.Err error) {
      tally.skipped(name, refusal(error.code()));
      return Optional.empty();
    }
    Optional<Kind> kind = Kind.of(type.asText());
    if (type.asText().equals("none")) {
      tally.gone();
    } else if (kind.isEmpty()) {
      tally.skipped(name, "Holdfast has no " + type.asText() + " type");
    }
    return kind.map(known -> new Key(name, known));
  }

  private void copyTogether(List<Key> keys) {
    List<List<Object>> reads = new ArrayList<>();
    for (Key key : keys) {
      reads.add(key.kind.read(key.name));
      reads.add(List.of("PTTL", key.name));
    }
    long readAt = System.nanoTime();
    Iterator<Resp> values = source.pipeline(reads).iterator();
    List<List<Object>> commands = new ArrayList<>();
    List<Write> writes = new ArrayList<>();
    for (Key key : keys) {
      Resp value = values.next();
      Resp ttl = values.next();
      if ((value instanceof Resp.Err ? value : ttl) instanceof Resp.Err error) {
        tally.skipped(key.name, refusal(error.code()));
      } else if (key.kind.items(value).isEmpty() || ttl.asLong() == NO_KEY) {
        tally.gone();
      } else {
        int before = commands.size();
        commands.add(List.of("UNLINK", key.name));
        commands.add(key.kind.write(key.name, key.kind.items(value)));
        expiry(key, ttl.asLong(), readAt).ifPresent(commands::add);
        writes.add(new Write(key, commands.size() - before));
      }
    }
    List<Resp> replies = target.pipeline(commands);
    int at = 0;
    for (Write write : writes) {
      if (accepted(write.key, replies.subList(at, at + write.commands))) {
        tally.copied();
      }
      at += write.commands;
    }
  }

  private void copyInPages(Key key) {
    if (!write(key, List.of("UNLINK", key.name))) {
      return;
    }
    try {
      String cursor = Kind.START;
      do {
        Kind.Page page = key.kind.page(source, key.name, cursor);
        if (!page.items().isEmpty() && !copyPage(key, page.items())) {
          return;
        }
        cursor = page.next();
      } while (!cursor.equals(Kind.START));
      finish(key);
    } catch (ServerException e) {
      abandon(key, refusal(e.code()));
    }
  }

  private boolean copyPage(Key key, List<Resp> items) {
    if (mayHaveExpiringFields(key) && anyFieldExpires(key, items)) {
      abandon(key, "Holdfast has no TTLs on hash fields");
      return false;
    }
    return write(key, key.kind.write(key.name, items));
  }

  private void finish(Key key) {
    long readAt = System.nanoTime();
    long ttl = source.call("PTTL", key.name).asLong();
    if (ttl == NO_KEY) {
      target.call("UNLINK", key.name);
      tally.gone();
    } else if (expiry(key, ttl, readAt).map(command -> write(key, command)).orElse(true)) {
      tally.copied();
    }
  }

  private boolean mayHaveExpiringFields(Key key) {
    return fieldsExpire && key.kind == Kind.HASH;
  }

  private boolean anyFieldExpires(Key key, List<Resp> fieldsAndValues) {
    List<Object> command =
        new ArrayList<>(List.of("HPTTL", key.name, "FIELDS", fieldsAndValues.size() / 2));
    for (int at = 0; at < fieldsAndValues.size(); at += 2) {
      command.add(fieldsAndValues.get(at).asBytes());
    }
    return source.call(command.toArray()).asList().stream()
        .anyMatch(ttl -> ttl.asLong() != NO_EXPIRY);
  }

  /** Relative, since the two servers' clocks may differ, and less the time it spent with us. */
  private static Optional<List<Object>> expiry(Key key, long ttl, long readAt) {
    long spent = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - readAt);
    return ttl == NO_EXPIRY
        ? Optional.empty()
        : Optional.of(List.of("PEXPIRE", key.name, ttl - spent));
  }

  private boolean write(Key key, List<Object> command) {
    return accepted(key, List.of(target.tryCall(command.toArray())));
  }

  private boolean accepted(Key key, List<Resp> replies) {
    for (Resp reply : replies) {
      if (reply instanceof Resp.Err error) {
        abandon(key, "Holdfast answered " + error.message());
        return false;
      }
    }
    return true;
  }

  private void abandon(Key key, String why) {
    target.tryCall("UNLINK", key.name);
    tally.skipped(key.name, why);
  }

  /** By code alone: the full text may name the key, and would make a group of each. */
  private static String refusal(String code) {
    return "the source answered " + code;
  }
}
