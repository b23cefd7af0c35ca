package io.holdfast.node.snapshot;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.INTERNAL;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NO_MULTI;
import static io.holdfast.node.command.Flag.WHOLE_STORE;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.server.Workers;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.text.RespWriter;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.BooleanSupplier;

/**
 * Compares a master with its replicas under load. {@code HF.VERIFY} puts a mark in the log, and
 * each node digests a snapshot taken as it passes the mark; {@code HF.DIGEST} fetches the result.
 */
public final class DigestCommands {
  private static final String MARK = "HF.MARK";
  private static final int KEPT = 8;

  private final Workers workers;
  private final BooleanSupplier hasWholeData;
  private final SequencedMap<Long, Digest> digests = new LinkedHashMap<>();
  private long marksAlone;

  public DigestCommands(Workers workers, BooleanSupplier hasWholeData) {
    this.workers = workers;
    this.hasWholeData = hasWholeData;
  }

  public Family family() {
    return new Family(
        "server",
        new Row(
            "hf.verify", 1, Keys.NONE, this::verify, WRITE, WHOLE_STORE, ADMIN, NOSCRIPT, NO_MULTI),
        new Row("hf.digest", 2, Keys.NONE, this::result, ADMIN, NOSCRIPT),
        new Row(MARK, 2, Keys.NONE, this::pass, WRITE, WHOLE_STORE, INTERNAL));
  }

  private synchronized void verify(Call call) {
    if (digests.values().stream().anyMatch(digest -> digest.result().isEmpty())) {
      throw CommandException.error("a verification is already under way");
    }
    long mark = call.isLogging() ? call.engine().log().tail() : ++marksAlone;
    RespWriter record = call.log(2);
    record.bulk(MARK);
    record.bulkLong(mark);
    begin(mark, call);
    call.reply().integer(mark);
  }

  private synchronized void pass(Call call) {
    if (hasWholeData.getAsBoolean()) {
      begin(call.args().integer(1), call);
    }
  }

  private void begin(long mark, Call call) {
    Digest digest =
        new Digest(
            call.engine().shardState().all().stream()
                .mapToLong(ReplicatedState::fingerprint)
                .sum());
    digests.put(mark, digest);
    if (digests.size() > KEPT) {
      digests.pollFirstEntry();
    }
    new Walk(workers.all().getLast(), call.keyspace(), digest).start();
  }

  private synchronized void result(Call call) {
    Optional<Digest.Result> result =
        Optional.ofNullable(digests.get(call.args().integer(1))).flatMap(Digest::result);
    if (result.isEmpty()) {
      call.reply().nil();
      return;
    }
    call.reply().array(2);
    call.reply().integer(result.get().keys());
    call.reply().bulk(result.get().hex());
  }
}
