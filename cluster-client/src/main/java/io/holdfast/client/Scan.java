package io.holdfast.client;

import io.holdfast.protocol.Slots;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Walks a cursor command over one key, or over every master. A cursor means something only to the
 * node that issued it, so the walk starts again when the masters change: it may repeat elements, as
 * any scan may, but misses none.
 */
final class Scan<T> implements Iterator<T> {
  private static final String START = "0";
  private static final int PAGE = 500;

  private final HoldfastClient<?> client;
  private final String name;
  private final @Nullable String key;
  private final String pattern;
  private final Function<List<Resp>, List<T>> reader;
  private final Deque<T> page = new ArrayDeque<>();
  private final Deque<Integer> slots = new ArrayDeque<>();
  private Routes routes;
  private String cursor = START;
  private @Nullable Endpoint issuer;

  /** Scans a key, or with none the whole keyspace. Each element takes {@code stride} items. */
  Scan(
      HoldfastClient<?> client,
      String name,
      @Nullable String key,
      String pattern,
      int stride,
      BiFunction<List<Resp>, Integer, T> element) {
    this.client = client;
    this.name = name;
    this.key = key;
    this.pattern = pattern;
    this.reader =
        items ->
            IntStream.range(0, items.size() / stride)
                .mapToObj(i -> element.apply(items, i * stride))
                .toList();
    this.routes = client.engine().router.routes();
    restart();
  }

  private void restart() {
    cursor = START;
    slots.clear();
    slots.addAll(key == null ? routes.oneSlotPerMaster() : List.of(Slots.of(Keys.bytes(key))));
  }

  @Override
  public boolean hasNext() {
    while (page.isEmpty() && !slots.isEmpty()) {
      fetch(slots.element());
    }
    return !page.isEmpty();
  }

  @Override
  public T next() {
    boolean unused = hasNext();
    return page.remove();
  }

  private void fetch(int slot) {
    Command command = key == null ? Command.read(name).routedTo(slot) : Command.read(name).key(key);
    Endpoint expected = client.engine().router.routes().master(slot);
    Call<List<Resp>> call =
        client.newCall(
            command.arg(cursor).arg("MATCH").arg(pattern).arg("COUNT").arg(PAGE), Resp::asList);
    call.prefersReplica = false;
    List<Resp> reply = client.engine().runBlocking(call);
    Routes before = routes;
    routes = client.engine().router.routes();
    // A call that was never charged took the direct line to the master.
    Endpoint answerer = call.charged == null ? expected : call.charged;
    boolean foreignCursor = !cursor.equals(START) && !answerer.equals(issuer);
    issuer = answerer;
    if (foreignCursor || (key == null && !routes.hasSameMastersAs(before))) {
      restart();
      return;
    }
    page.addAll(reader.apply(reply.get(1).asList()));
    cursor = reply.get(0).asText();
    if (cursor.equals(START)) {
      slots.remove();
    }
  }
}
