package io.holdfast.ops.importer;

import io.holdfast.node.rdb.RdbException;
import io.holdfast.node.rdb.RdbReader;
import io.holdfast.node.rdb.RdbVisitor;
import io.holdfast.ops.load.CommandReader;
import io.holdfast.ops.load.Loader;
import io.holdfast.ops.terminal.Failure;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.net.ProtocolException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Imports an RDB file or append-only files. They are read twice, so that what cannot be taken is
 * refused before anything changes.
 */
final class FileImport {
  private interface Changes {
    void accept(Change change, int database, CommandReader command);
  }

  private final List<Path> files;
  private final Inventory inventory = new Inventory();
  private long changes;
  private boolean flushes;

  /** Checks the files. */
  FileImport(Path path) throws IOException {
    files = AppendOnlyFiles.of(path);
    for (Path file : files) {
      read(
          file,
          inventory,
          (change, _, _) -> {
            changes++;
            flushes |= change == Change.FLUSH;
          });
    }
  }

  long keys() {
    return inventory.keys();
  }

  /** How many commands follow the keys. */
  long changes() {
    return changes;
  }

  /** Whether one of them empties a database. */
  boolean flushes() {
    return flushes;
  }

  void load(Loader loader, Tally tally) throws IOException {
    if (changes > 0) {
      loader.runAt(inventory.savedAt()); // A key must outlast the command that extended its life.
    }
    for (Path file : files) {
      read(
          file,
          new Rebuilder(loader, tally),
          (change, database, command) ->
              loader.add(
                  database, change.slot(), command.bytes(), command.start(), command.length()));
    }
    loader.finish();
  }

  private static void read(Path file, RdbVisitor values, Changes changes) throws IOException {
    try (var in = new PushbackInputStream(Files.newInputStream(file));
        var rdb = new RdbReader(in)) {
      int first = in.read();
      if (first < 0 && !file.toString().endsWith(".rdb")) {
        return; // An append-only file that nothing was appended to.
      }
      if (first >= 0) {
        in.unread(first);
      }
      boolean onlyCommands = first == '*' || first == '#';
      if (!onlyCommands) {
        rdb.read(values);
      }
      readCommands(onlyCommands ? in : rdb.remainder(), changes);
    } catch (RdbException e) {
      throw new Failure(file + " cannot be imported: " + e.getMessage(), e);
    } catch (EOFException | ProtocolException e) {
      throw new Failure(
          "%s cannot be imported: %s; valkey-check-aof --fix cuts off a damaged end"
              .formatted(file, e.getMessage()),
          e);
    }
  }

  private static void readCommands(InputStream in, Changes changes) throws IOException {
    var command = new CommandReader(in);
    int database = 0;
    boolean inTransaction = false;
    while (command.next()) {
      Change change = Change.of(command);
      switch (change) {
        case SELECT -> database = Limits.database(command.word(1));
        case MULTI, EXEC -> inTransaction = change == Change.MULTI;
        case NOTHING -> {}
        default -> changes.accept(change, database, command);
      }
    }
    if (inTransaction) {
      throw new EOFException("it ends inside a transaction");
    }
  }
}
