package io.holdfast.sentinel.group;

import static java.util.stream.Collectors.toMap;

import io.holdfast.protocol.Address;
import io.holdfast.sentinel.raft.Voters;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The newest known {@link Contact} of each voter, and of those that may be about to become one. */
final class AddressBook {
  private static final long GUEST_NANOS = TimeUnit.SECONDS.toNanos(10);

  private record Entry(Contact contact, long mentionedAt) {}

  private final Map<String, Entry> entries = new HashMap<>();

  void learn(Contact contact, long now) {
    Contact newest = find(contact.id()).filter(c -> c.start() > contact.start()).orElse(contact);
    entries.put(contact.id(), new Entry(newest, now));
  }

  /** Drops those that are not voters and that nobody has mentioned for a while. */
  void prune(Voters voters, long now) {
    entries
        .values()
        .removeIf(
            entry ->
                now - entry.mentionedAt() > GUEST_NANOS
                    && !voters.ids().contains(entry.contact().id())
                    && !voters.leaving().contains(entry.contact().id()));
  }

  Optional<Contact> find(String id) {
    return Optional.ofNullable(entries.get(id)).map(Entry::contact);
  }

  /** The contacts of those ids that have one. */
  List<Contact> of(Collection<String> ids) {
    return ids.stream().map(entries::get).filter(Objects::nonNull).map(Entry::contact).toList();
  }

  List<Contact> all() {
    return of(entries.keySet());
  }

  Map<String, Address> raftAddressesExcept(String self) {
    return all().stream()
        .filter(contact -> !contact.id().equals(self))
        .collect(toMap(Contact::id, Contact::raftAddress));
  }
}
