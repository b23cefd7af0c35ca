package io.holdfast.node.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/** A store of strings beside a plain map of what it should hold. Every change goes to both. */
final class ModelledStore implements Keyspace.Listener, AutoCloseable {
  record Name(int db, String key) {}

  record Value(String text, long expiry, int flags) {
    static Value of(Entry entry) {
      String text = new String(Mem.toBytes(entry.valueAddress(), entry.valueLength()), ISO_8859_1);
      return new Value(text, entry.expiry(), entry.flags());
    }
  }

  final Store store;
  final Keyspace keyspace;
  final Map<Name, Value> model = new HashMap<>();
  final List<Value> evicted = new ArrayList<>();
  private final Random random;
  private long now = 1_000_000;

  ModelledStore(long seed, long maxMemory, int threads, EvictionPolicy policy) {
    random = new Random(seed);
    store = new Store(maxMemory, threads, policy);
    keyspace = new Keyspace(store, this);
    keyspace.locks().wantAll();
    assertThat(keyspace.locks().acquire()).isTrue();
    advance(0);
  }

  long now() {
    return now;
  }

  void advance(long millis) {
    now += millis;
    keyspace.assume(Keyspace.Role.MASTER, now, false);
  }

  void tidy() {
    for (int partition = 0; partition < store.partitions(); partition++) {
      while (keyspace.reclaimer().tidy(partition, System.nanoTime())) {}
    }
  }

  /** Returns false if there was no room. */
  boolean put(Name name, int length, long expiry) {
    if (keyspace.reclaimer().makeRoom(name.key().length() + length) != Reclaimer.Room.MADE) {
      return false;
    }
    Value value = new Value(text(length), expiry, 0);
    with(name, entry -> write(value.text(), entry.put(Type.STRING, length, expiry)));
    model.put(name, value);
    return true;
  }

  /** Opens a key, and checks it against the model first. */
  void with(Name name, Consumer<Entry> action) {
    try (Buffer key = new Buffer()) {
      key.append(name.key().getBytes(ISO_8859_1));
      int begun = keyspace.begin(true);
      Entry entry = keyspace.open(name.db(), key.address(), (int) key.size());
      Value value = entry.exists() ? Value.of(entry) : null;
      assertThat(value).isEqualTo(model.get(name));
      assertThat(value == null || value.expiry() == Entry.NEVER || value.expiry() >= now).isTrue();
      action.accept(entry);
      keyspace.end(begun);
    }
  }

  void changeAtRandom(int keys) {
    Name name = anyName(keys);
    switch (random.nextInt(12)) {
      case 0, 1 ->
          with(name, entry -> assertThat(entry.delete()).isEqualTo(model.remove(name) != null));
      case 2 -> with(name, entry -> ifPresent(entry, () -> setExpiry(name, entry)));
      case 3 -> with(name, entry -> ifPresent(entry, () -> setFlags(name, entry)));
      case 4, 5 -> with(name, entry -> ifPresent(entry, () -> resize(name, entry)));
      case 6 -> with(name, entry -> ifPresent(entry, () -> transfer(name, entry, anyName(keys))));
      default -> put(name, anyLength(), anyExpiry());
    }
    if (random.nextInt(20) == 0) {
      advance(1);
    }
    if (random.nextInt(500) == 0) {
      tidy();
    }
    if (random.nextInt(8000) == 0) {
      flushOrSwap();
    }
  }

  private void flushOrSwap() {
    if (random.nextBoolean()) {
      keyspace.databases().flush(1);
      model.keySet().removeIf(name -> name.db() == 1);
    } else {
      keyspace.databases().swap(0, 1);
      Map<Name, Value> before = Map.copyOf(model);
      model.clear();
      before.forEach((name, value) -> model.put(new Name(1 - name.db(), name.key()), value));
    }
  }

  private void setExpiry(Name name, Entry entry) {
    long expiry = anyExpiry();
    entry.setExpiry(expiry);
    model.compute(name, (_, old) -> new Value(old.text(), expiry, old.flags()));
  }

  private void setFlags(Name name, Entry entry) {
    int flags = random.nextBoolean() ? 0 : random.nextInt();
    entry.setAttributes(flags, 0);
    model.compute(name, (_, old) -> new Value(old.text(), old.expiry(), flags));
  }

  private void resize(Name name, Entry entry) {
    Value old = model.get(name);
    int length = anyLength();
    int kept = Math.min(length, old.text().length());
    String added = text(length - kept);
    write(added, entry.resize(length) + kept);
    model.put(name, new Value(old.text().substring(0, kept) + added, old.expiry(), old.flags()));
  }

  private void transfer(Name from, Entry source, Name to) {
    if (from.equals(to)) {
      return;
    }
    boolean move = random.nextBoolean();
    with(to, move ? target -> target.moveFrom(source) : target -> target.copyFrom(source));
    model.put(to, move ? model.remove(from) : model.get(from));
  }

  Map<Name, Value> contents() {
    Map<Name, Value> contents = new HashMap<>();
    for (int db = 0; db < 2; db++) {
      long cursor = 0;
      do {
        cursor =
            keyspace
                .databases()
                .scan(db, cursor, e -> contents.put(nameOf(e.db(), e), Value.of(e)));
      } while (cursor != 0);
    }
    return contents;
  }

  static Name nameOf(int db, Entry entry) {
    return new Name(db, new String(entry.keyBytes(), ISO_8859_1));
  }

  @Override
  public void changed(Entry entry) {}

  @Override
  public long lost(int db, long key, int length, long hash, Keyspace.Loss why) {
    Value value = model.remove(new Name(db, new String(Mem.toBytes(key, length), ISO_8859_1)));
    assertThat(value).as("what was lost").isNotNull();
    if (why == Keyspace.Loss.EXPIRED) {
      assertThat(value.expiry()).isBetween(0L, now - 1);
    } else {
      evicted.add(value);
    }
    return 0;
  }

  private Name anyName(int keys) {
    int number = random.nextInt(keys);
    int padding =
        number % 1000 == 7 ? Store.LONGEST_KEY - 10 : number % 50 == 0 ? 250 : number % 20;
    return new Name(random.nextInt(8) == 0 ? 1 : 0, "k".repeat(padding) + number);
  }

  private int anyLength() {
    return random.nextInt(random.nextInt(100) == 0 ? 100_000 : 300);
  }

  private long anyExpiry() {
    return random.nextBoolean() ? Entry.NEVER : now + random.nextInt(1000);
  }

  private String text(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return new String(bytes, ISO_8859_1);
  }

  private static void write(String text, long address) {
    Mem.copyIn(text.getBytes(ISO_8859_1), 0, address, text.length());
  }

  private static void ifPresent(Entry entry, Runnable action) {
    if (entry.exists()) {
      action.run();
    }
  }

  /** Audits the store, then empties it to show that nothing has leaked. */
  @Override
  public void close() {
    tidy();
    assertThat(contents().equals(model)).as("the store equals the model").isTrue();
    Audit.check(store);
    keyspace.databases().reset();
    tidy();
    assertThat(store.pool().used()).isZero();
    store.close();
  }
}
