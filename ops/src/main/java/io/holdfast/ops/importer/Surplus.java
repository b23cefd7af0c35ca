package io.holdfast.ops.importer;

import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** Finds the destination's keys that the source does not have. */
final class Surplus {
  private Surplus() {}

  /** Shows each with its database, which {@code target} has selected at the time. */
  static void find(Source source, KeyReader target, ObjIntConsumer<byte[]> found) {
    List<KeyReader> readers = new ArrayList<>();
    List<BitSet> slots = new ArrayList<>();
    try {
      for (Source.Master master : source.masters()) {
        readers.add(new KeyReader(source.open(master.address())));
        slots.add(SlotRange.toBits(master.slots()));
      }
      for (int database : target.databases().stream().filter(source::includes).toList()) {
        boolean exists = readers.stream().allMatch(reader -> reader.select(database));
        target.select(database);
        target.scan(
            page -> {
              for (int i = 0; i < readers.size(); i++) {
                BitSet owned = slots.get(i);
                List<byte[]> keys = page.stream().filter(key -> owned.get(Slots.of(key))).toList();
                (exists ? readers.get(i).missing(keys) : keys)
                    .forEach(key -> found.accept(key, database));
              }
            });
      }
    } finally {
      readers.forEach(KeyReader::close);
    }
  }
}
