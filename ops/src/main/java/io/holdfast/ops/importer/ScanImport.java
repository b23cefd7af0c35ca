package io.holdfast.ops.importer;

import static io.holdfast.node.rdb.ValueVisitor.NONE;

import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.RdbException;
import io.holdfast.node.rdb.Slice;
import io.holdfast.ops.load.CommandBuffer;
import io.holdfast.ops.load.Destination;
import io.holdfast.ops.load.Loader;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.resp.Resp;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.util.List;

/** Copies a running server as its client. Each key is whole, but each is of another moment. */
final class ScanImport {
  private final Source source;
  private final Destination destination;

  ScanImport(Source source, Destination destination) {
    this.source = source;
    this.destination = destination;
  }

  void copy(Tally tally) throws InterruptedException {
    long clockOffset = destination.clockOffset();
    try (Loader loader = Loader.into(destination)) {
      var rebuilder = new Rebuilder(loader, tally);
      for (Source.Master master : source.masters()) {
        try (var reader = new KeyReader(source.open(master.address()))) {
          copyFunctions(reader, rebuilder, tally);
          for (int database : reader.databases().stream().filter(source::includes).toList()) {
            reader.select(database);
            reader.scan(
                keys ->
                    reader.paginate(keys).stream()
                        .map(reader::dump)
                        .flatMap(List::stream)
                        .forEach(dump -> copy(database, dump, clockOffset, rebuilder, tally)));
          }
        }
      }
      loader.finish();
    } catch (UncheckedIOException e) {
      throw new Failure("the copy is incomplete (" + e.getMessage() + "); run it again", e);
    }
  }

  /** Deletes the destination's keys that the source lacks, and returns how many. */
  long removeSurplus() throws InterruptedException {
    long[] removed = {0};
    var command = new CommandBuffer();
    try (Loader loader = Loader.into(destination);
        var target = new KeyReader(destination.open())) {
      Surplus.find(
          source,
          target,
          (key, database) -> {
            command.begin("UNLINK").word(key).addTo(loader, database, Slots.of(key));
            removed[0]++;
          });
      loader.finish();
    }
    return removed[0];
  }

  /** A server from before Redis 7 has none. */
  private static void copyFunctions(KeyReader reader, Rebuilder rebuilder, Tally tally) {
    Resp dump = reader.server().tryCall("FUNCTION", "DUMP");
    if (dump instanceof Resp.Err error) {
      if (error.code().equals("NOPERM")) {
        tally.remark("No functions were copied, since the source answered: " + error.message());
      }
      return;
    }
    DumpPayload.open(Slice.of(dump.asBytes()), Long.MAX_VALUE)
        .functions()
        .forEach(library -> rebuilder.function(Slice.of(library)));
  }

  private static void copy(
      int database, KeyReader.Dump dump, long clockOffset, Rebuilder rebuilder, Tally tally) {
    String objection = Limits.objection(database, dump.key().length);
    if (dump.payload().isNil()) {
      tally.gone();
    } else if (dump.payload() instanceof Resp.Err error) {
      // By code alone: the full text may name the key, and would make a group of each.
      tally.list(dump.key(), "the source answered DUMP with " + error.code());
    } else if (objection != null) {
      tally.list(dump.key(), objection);
    } else {
      try (Arena arena = Arena.ofConfined()) {
        DumpPayload payload =
            DumpPayload.open(Slice.copyOf(dump.payload().asBytes(), arena), Long.MAX_VALUE);
        payload.read(new Inventory());
        long expiresAt = dump.expiresAt() < 0 ? NONE : dump.expiresAt() + clockOffset;
        rebuilder.key(database, Slice.copyOf(dump.key(), arena), expiresAt, NONE, NONE);
        payload.read(rebuilder);
      } catch (RdbException e) {
        tally.list(dump.key(), e.problem());
      }
    }
  }
}
