package io.holdfast.chaos.history;

import static java.util.Comparator.comparingLong;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Decides whether the history of one key, at first absent, is linearizable. Keys can be checked one
 * by one, since linearizability is local.
 *
 * <p>This is Lowe's just-in-time linearization. It goes through the replies in order and keeps
 * every world that explains them so far. An operation takes effect only when a reply forces it to,
 * after any of the others that are open. When no world is left, that reply is the violation.
 *
 * <p>An unanswered operation stays open for ever, and each would double the worlds. Two rules keep
 * them few. Of two worlds that differ only in that one has spent more unanswered operations, the
 * other can do all it can. And of unanswered operations that are alike, only the first need be
 * tried.
 */
public final class Linearizability {
  /** The key's value, and the open operations with a reply to come that have taken effect. */
  private record State(Long value, Set<Integer> done) {}

  /** {@code spent} are the unanswered operations that have taken effect. */
  private record World(State state, Set<Integer> spent) {}

  private final List<Operation> history;
  private final List<Integer> open = new ArrayList<>();
  private List<World> worlds = List.of(new World(new State(null, Set.of()), Set.of()));

  private Linearizability(Collection<Operation> operations) {
    history = operations.stream().sorted(comparingLong(Operation::start)).toList();
  }

  /** The first operation whose reply no order of the others explains. */
  public static Optional<Operation> violation(Collection<Operation> history) {
    return new Linearizability(history).search();
  }

  private Optional<Operation> search() {
    List<Integer> replies =
        IntStream.range(0, history.size())
            .filter(index -> history.get(index).answered())
            .boxed()
            .sorted(comparingLong(index -> history.get(index).end()))
            .toList();
    int started = 0;
    for (Integer reply : replies) {
      while (started < history.size() && history.get(started).start() <= history.get(reply).end()) {
        open.add(started++);
      }
      worlds = explain(reply);
      open.remove(/* element */ reply);
      if (worlds.isEmpty()) {
        return Optional.of(history.get(reply));
      }
    }
    return Optional.empty();
  }

  /** The worlds that follow from the present ones, in which {@code reply} has taken effect. */
  private List<World> explain(Integer reply) {
    Frontier seen = new Frontier();
    Frontier explained = new Frontier();
    Queue<World> queue = new ArrayDeque<>(worlds);
    while (!queue.isEmpty()) {
      World world = queue.remove();
      if (world.state.done.contains(reply)) {
        Set<Integer> done = new HashSet<>(world.state.done);
        done.remove(reply);
        explained.add(new World(new State(world.state.value, done), world.spent));
      } else if (seen.add(world)) {
        open.stream()
            .filter(next -> mayRun(next, world))
            .forEach(next -> queue.add(run(next, world)));
      }
    }
    return explained.worlds();
  }

  private boolean mayRun(int index, World world) {
    Operation operation = history.get(index);
    if (operation.answered()) {
      return !world.state.done.contains(index) && operation.fits(world.state.value);
    }
    return !world.spent.contains(index)
        && open.stream()
            .filter(earlier -> earlier < index && !world.spent.contains(earlier))
            .map(history::get)
            .noneMatch(earlier -> !earlier.answered() && alike(earlier, operation));
  }

  private static boolean alike(Operation one, Operation other) {
    return one.kind() == other.kind() && Objects.equals(one.value(), other.value());
  }

  private World run(int index, World world) {
    Operation operation = history.get(index);
    Long value = operation.apply(world.state.value);
    return operation.answered()
        ? new World(new State(value, with(world.state.done, index)), world.spent)
        : new World(new State(value, world.state.done), with(world.spent, index));
  }

  private static Set<Integer> with(Set<Integer> set, int index) {
    Set<Integer> more = new HashSet<>(set);
    more.add(index);
    return more;
  }

  /** Worlds, less those that another has reached with a part of the same spending. */
  private static final class Frontier {
    private final Map<State, List<World>> byState = new HashMap<>();

    boolean add(World world) {
      List<World> rivals = byState.computeIfAbsent(world.state, _ -> new ArrayList<>());
      if (rivals.stream().anyMatch(rival -> world.spent.containsAll(rival.spent))) {
        return false;
      }
      rivals.removeIf(rival -> rival.spent.containsAll(world.spent));
      return rivals.add(world);
    }

    List<World> worlds() {
      return byState.values().stream().flatMap(List::stream).toList();
    }
  }
}
