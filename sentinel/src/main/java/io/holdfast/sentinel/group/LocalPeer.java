package io.holdfast.sentinel.group;

import static java.util.Objects.requireNonNull;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.DataDirectory;
import io.holdfast.protocol.VersionedFile;
import io.holdfast.sentinel.raft.Raft;
import io.holdfast.sentinel.raft.RaftTransport;
import io.holdfast.sentinel.raft.Voters;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This sentinel's place in a group: its stored {@link Identity} and the Raft server that runs under
 * it. An id is on disk before anyone hears of it, and is never used with a second Raft log.
 */
public final class LocalPeer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LocalPeer.class);
  private static final int IDENTITY_VERSION = 1;

  private final DataDirectory directory;
  private final VersionedFile<Identity> file;
  private final Address address;
  private final RaftTransport transport;
  private final Runnable changed;
  private Identity identity;
  private @Nullable Raft raft;

  /** Reads or makes the identity, and starts Raft if there is a group. See {@link Raft#start}. */
  public LocalPeer(
      DataDirectory directory, Address address, RaftTransport transport, Runnable changed)
      throws IOException {
    this.directory = directory;
    this.address = address;
    this.transport = transport;
    this.changed = changed;
    file = directory.file("sentinel.json", IDENTITY_VERSION, Identity.class);
    identity = file.read().orElseGet(() -> Identity.blank(List.of()));
    Charter charter = identity.charter();
    if (charter != null
        && identity.hasLog()
        && !Raft.hasStorage(directory.path(), identity.id(), charter.id())) {
      LOG.warn("The Raft log in {} is gone, so this sentinel takes a new id", directory.path());
      identity = Identity.blank(identity.contacts());
    }
    store(identity.restarted(System.currentTimeMillis()));
    if (identity.charter() != null) {
      enter(identity.charter());
    }
  }

  public String id() {
    return identity.id();
  }

  Identity identity() {
    return identity;
  }

  Contact contact() {
    return new Contact(identity.id(), identity.start(), address, transport.self());
  }

  @Nullable Raft raft() {
    return raft;
  }

  Voters voters() {
    return raft == null ? Voters.NONE : raft.voters();
  }

  void route(AddressBook book) {
    transport.route(book.raftAddressesExcept(identity.id()));
  }

  void enter(Charter charter) throws IOException {
    boolean founder = charter.founders().contains(identity.id());
    store(founder ? identity.in(charter).votingSince(0) : identity.in(charter));
    raft =
        Raft.start(
            directory.path(),
            identity.id(),
            charter.id(),
            founder ? charter.founders() : List.of(),
            transport,
            changed);
    store(identity.withLog());
  }

  /** Replaces a failed Raft server. If that throws, {@link #raft} is still the failed one. */
  void restartRaft() throws IOException {
    Charter charter = requireNonNull(identity.charter());
    requireNonNull(raft).close();
    Raft.repair(directory.path(), identity.id(), charter.id());
    enter(charter);
  }

  /** Leaves its group, whose log stays on disk, and founds one of its own under a new id. */
  void refound(@Nullable UUID lostGroup) throws IOException {
    close();
    identity = Identity.blank(List.of()).restarted(System.currentTimeMillis());
    enter(new Charter(UUID.randomUUID(), List.of(identity.id()), lostGroup));
  }

  void store(Identity next) throws IOException {
    if (!next.equals(identity)) {
      file.write(next);
      identity = next;
    }
  }

  @Override
  public void close() throws IOException {
    if (raft != null) {
      raft.close();
      raft = null;
    }
  }
}
