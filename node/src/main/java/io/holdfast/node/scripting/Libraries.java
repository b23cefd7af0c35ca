package io.holdfast.node.scripting;

import static io.holdfast.node.command.Flag.FOLLOWS_SLOTS;
import static io.holdfast.node.command.Flag.INTERNAL;
import static io.holdfast.node.command.Flag.WHOLE_STORE;
import static io.holdfast.node.command.Flag.WRITE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Admission;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.lua.Library;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.text.RespWriter;
import io.holdfast.protocol.cluster.SlotRange;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A shard's libraries of functions, and the records that carry them. Holding every partition guards
 * it, apart from the two counts.
 *
 * <pre>
 * HF.LIBRARY.PUT   origin code [function flags description] ...
 * HF.LIBRARY.DROP  origin name
 * HF.LIBRARY.CLEAR origin
 * </pre>
 *
 * Flags are joined by commas. A description is empty for none, or else follows a colon.
 *
 * <p>A record states what the library registered, so replaying one runs no Lua and cannot fail or
 * come out otherwise than on the master. The code is compiled when a function is first called.
 *
 * <p>A slot move sends these records to its target, which needs them if it is a new shard. One that
 * has slots gets each command from the client, and must not have it undone or done first by a copy.
 * So the origin is a slot of the shard that wrote the record, or -1, and a shard with other slots
 * passes the record over.
 */
final class Libraries implements ReplicatedState {
  static final int MOST_BYTES = 16 << 20;

  private static final String PUT = "HF.LIBRARY.PUT";
  private static final String DROP = "HF.LIBRARY.DROP";
  private static final String CLEAR = "HF.LIBRARY.CLEAR";
  private static final int FIRST_FUNCTION = 3;
  private static final int FUNCTION_WORDS = 3;

  /** A library with the functions that it registers. */
  record Loaded(Library library, List<Library.Function> functions) {
    String name() {
      return library.name();
    }

    long bytes() {
      return library.code().length
          + functions.stream().mapToLong(f -> f.name().length() + describe(f).length()).sum();
    }
  }

  /** The function at one position of a library. */
  record Callable(Loaded owner, int position, String name, boolean readOnly, boolean allowsOom) {}

  private final Admission admission;
  private final Map<String, Loaded> byName = new TreeMap<>();

  /** By name in lower case. */
  private final Map<ByteBuffer, Callable> functions = new HashMap<>();

  private final ByteBuffer probe = ByteBuffer.allocate(Library.LONGEST_NAME);
  private volatile int libraryCount;
  private volatile int functionCount;

  /** Until there has been a library, a snapshot holds no record that an older node would refuse. */
  private boolean everUsed;

  Libraries(Admission admission) {
    this.admission = admission;
  }

  Family records() {
    return new Family(
        "scripting",
        record(PUT, -(FIRST_FUNCTION + FUNCTION_WORDS), args -> add(read(args))),
        record(DROP, 3, args -> remove(args.text(2))),
        record(CLEAR, 2, _ -> removeAll()));
  }

  /** In the order of their names. */
  Collection<Loaded> all() {
    return byName.values();
  }

  boolean contains(String name) {
    return byName.containsKey(name);
  }

  int libraryCount() {
    return libraryCount;
  }

  int functionCount() {
    return functionCount;
  }

  /** Finds a function by its name in any letter case, with no garbage. */
  @Nullable Callable function(long name, int length) {
    if (length > probe.capacity()) {
      return null;
    }
    probe.clear();
    for (int i = 0; i < length; i++) {
      byte c = Mem.getByte(name + i);
      probe.put(c >= 'A' && c <= 'Z' ? (byte) (c | 0x20) : c);
    }
    return functions.get(probe.flip());
  }

  /**
   * Adds libraries in place of any of the same names, all or none.
   *
   * @param alone whether the others go too
   * @throws CommandException if two functions would share a name, or a limit would be passed
   */
  void install(Call call, List<Loaded> added, boolean alone) {
    Map<String, Loaded> kept = new HashMap<>(alone ? Map.of() : byName);
    added.forEach(loaded -> kept.remove(loaded.name()));
    List<Loaded> result = new ArrayList<>(kept.values());
    result.addAll(added);
    check(result);
    if (alone) {
      flush(call);
    }
    for (Loaded loaded : added) {
      writePut(loaded, call::log);
      add(loaded);
    }
  }

  void delete(Call call, String name) {
    begin(DROP, 3, call::log).bulk(name);
    remove(name);
  }

  void flush(Call call) {
    if (!byName.isEmpty()) {
      begin(CLEAR, 2, call::log);
      removeAll();
    }
  }

  /** The target of a move may have libraries from before it gave up all its slots. */
  @Override
  public void writeTo(RespWriter out) {
    IntFunction<RespWriter> command =
        words -> {
          out.array(words);
          return out;
        };
    if (everUsed) {
      begin(CLEAR, 2, command);
    }
    all().forEach(loaded -> writePut(loaded, command));
  }

  @Override
  public void writePortablyTo(RespWriter out) {
    for (Loaded loaded : all()) {
      out.array(4);
      List.of("FUNCTION", "LOAD", "REPLACE").forEach(out::bulk);
      out.bulk(loaded.library().code());
    }
  }

  @Override
  public long fingerprint() {
    long sum = 0;
    for (Loaded loaded : all()) {
      sum += (long) Arrays.hashCode(loaded.library().code()) << Integer.SIZE;
      sum += loaded.functions().toString().hashCode();
    }
    return sum;
  }

  @Override
  public void clear() {
    removeAll();
    everUsed = false;
  }

  private static void check(List<Loaded> libraries) {
    Set<ByteBuffer> names = new HashSet<>();
    long bytes = 0;
    for (Loaded loaded : libraries) {
      bytes += loaded.bytes();
      for (Library.Function function : loaded.functions()) {
        if (!names.add(keyOf(function))) {
          throw CommandException.error("Function " + function.name() + " already exists");
        }
      }
    }
    if (bytes > MOST_BYTES || names.size() > Library.MOST_FUNCTIONS) {
      throw tooMuch();
    }
  }

  static CommandException tooMuch() {
    return CommandException.error(
        "the libraries may hold at most %d bytes and %d functions in all"
            .formatted(MOST_BYTES, Library.MOST_FUNCTIONS));
  }

  private void add(Loaded loaded) {
    remove(loaded.name());
    byName.put(loaded.name(), loaded);
    for (int i = 0; i < loaded.functions().size(); i++) {
      Library.Function function = loaded.functions().get(i);
      List<String> flags = function.flags();
      functions.put(
          keyOf(function),
          new Callable(
              loaded,
              i,
              function.name(),
              flags.contains("no-writes"),
              flags.contains("allow-oom")));
    }
    noteChange();
  }

  /** In the midst of a restore, one of its functions may already be another library's. */
  private void remove(String name) {
    Loaded old = byName.remove(name);
    if (old != null) {
      for (Library.Function function : old.functions()) {
        functions.computeIfPresent(
            keyOf(function), (_, now) -> now.owner().name().equals(name) ? null : now);
      }
    }
    noteChange();
  }

  private void removeAll() {
    byName.clear();
    functions.clear();
    noteChange();
  }

  private void noteChange() {
    libraryCount = byName.size();
    functionCount = functions.size();
    everUsed = true;
  }

  private Row record(String name, int arity, Consumer<Args> change) {
    Row.Handler handler =
        call -> {
          long origin = call.args().integer(1);
          if (origin < 0
              || ownSlots().isEmpty()
              || ownSlots().stream()
                  .anyMatch(own -> own.first() <= origin && origin <= own.last())) {
            change.accept(call.args());
          }
        };
    return new Row(name, arity, Keys.NONE, handler, WRITE, WHOLE_STORE, FOLLOWS_SLOTS, INTERNAL);
  }

  private RespWriter begin(String name, int words, IntFunction<RespWriter> command) {
    RespWriter out = command.apply(words);
    out.bulk(name);
    out.bulkLong(ownSlots().isEmpty() ? -1 : ownSlots().getFirst().first());
    return out;
  }

  private void writePut(Loaded loaded, IntFunction<RespWriter> command) {
    RespWriter out =
        begin(PUT, FIRST_FUNCTION + FUNCTION_WORDS * loaded.functions().size(), command);
    out.bulk(loaded.library().code());
    for (Library.Function function : loaded.functions()) {
      out.bulk(function.name());
      out.bulk(String.join(",", function.flags()));
      out.bulk(describe(function));
    }
  }

  private static Loaded read(Args args) {
    if ((args.count() - FIRST_FUNCTION) % FUNCTION_WORDS != 0) {
      throw CommandException.syntax();
    }
    List<Library.Function> functions = new ArrayList<>();
    for (int i = FIRST_FUNCTION; i < args.count(); i += FUNCTION_WORDS) {
      List<String> flags =
          args.length(i + 1) == 0 ? List.of() : List.of(args.text(i + 1).split(",", -1));
      String description = args.length(i + 2) == 0 ? null : args.text(i + 2).substring(1);
      functions.add(new Library.Function(args.text(i), description, flags));
    }
    return new Loaded(new Library(args.bytes(2)), functions);
  }

  private List<SlotRange> ownSlots() {
    return admission.slots().layout().owned();
  }

  private static String describe(Library.Function function) {
    return function.description() == null ? "" : ":" + function.description();
  }

  private static ByteBuffer keyOf(Library.Function function) {
    return ByteBuffer.wrap(function.name().toLowerCase(Locale.ROOT).getBytes(ISO_8859_1));
  }
}
