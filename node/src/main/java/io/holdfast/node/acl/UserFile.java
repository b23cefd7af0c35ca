package io.holdfast.node.acl;

import io.holdfast.protocol.DataDirectory;
import io.holdfast.protocol.VersionedFile;
import io.holdfast.protocol.cluster.Change;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Keeps the users of a node that stands alone. A change is on disk before it is in force. */
public final class UserFile implements Users.Keeper {
  private static final int FORMAT_VERSION = 1;

  record Stored(Map<String, String> users) {}

  private final VersionedFile<Stored> file;
  private final Users users;

  private UserFile(VersionedFile<Stored> file, Users users) {
    this.file = file;
    this.users = users;
  }

  /** Call this once the command table is full. */
  public static void load(DataDirectory directory, Users users) throws IOException {
    VersionedFile<Stored> file = directory.file("users.json", FORMAT_VERSION, Stored.class);
    file.read().ifPresent(stored -> users.follow(stored.users()));
    users.keepWith(new UserFile(file, users));
  }

  @Override
  public CompletableFuture<?> propose(Change.SetUser change) {
    return CompletableFuture.runAsync(() -> write(change), Thread::startVirtualThread);
  }

  private synchronized void write(Change.SetUser change) {
    Map<String, String> next = new TreeMap<>(users.rules());
    if (!Objects.equals(next.get(change.name()), change.before())) {
      return;
    }
    next.compute(change.name(), (_, _) -> change.after());
    try {
      file.write(new Stored(next));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + file.path(), e);
    }
    users.follow(next);
  }
}
