package io.holdfast.node.value.set;

import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Gathered;
import io.holdfast.node.value.hash.Dictionary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Intersection, union and difference. An absent key is an empty set. */
public final class SetAlgebra {
  /** Takes the members of a result, and returns whether it wants more. */
  public interface Sink {
    boolean accept(long address, int length);
  }

  private final List<Dictionary> sets = new ArrayList<>();
  private final Runnable step;

  /**
   * Prepares one operation.
   *
   * @param step called for each member that is looked at
   * @throws io.holdfast.node.store.StoreException if a key holds another type
   */
  public SetAlgebra(List<Entry> keys, Runnable step) {
    keys.forEach(key -> sets.add(new Dictionary(Type.SET).at(key)));
    this.step = step;
  }

  /** Walks the smallest set, and tries the next smallest first, as the likeliest to say no. */
  public void intersect(Sink out) {
    sets.sort(Comparator.comparingLong(Dictionary::size));
    Dictionary smallest = sets.getFirst();
    for (smallest.rewind(); smallest.next(); ) {
      if (othersAgree(smallest, true) && !out.accept(smallest.member(), smallest.memberLength())) {
        return;
      }
    }
  }

  public void unite(Gathered out) {
    sets.sort(Comparator.comparingLong(Dictionary::size).reversed());
    Dictionary largest = sets.getFirst();
    // The largest set has a table already, so only what it lacks needs a new one.
    for (Dictionary set : sets.subList(1, sets.size())) {
      for (set.rewind(); set.next(); ) {
        step.run();
        if (!largest.find(set.member(), set.memberLength())) {
          keep(set, sets.size() > 2, out);
        }
      }
    }
    for (largest.rewind(); largest.next(); ) {
      step.run();
      keep(largest, false, out);
    }
  }

  /** Asks every other set about each member, unless it is cheaper to merge those sets first. */
  public void subtract(Gathered out) {
    Dictionary first = sets.getFirst();
    List<Dictionary> others = sets.subList(1, sets.size());
    long mergeCost = 2 * others.stream().mapToLong(Dictionary::size).sum();
    boolean merge = mergeCost < first.size() * (others.size() - 1);
    try (Gathered merged = out.sibling()) {
      gather(merge ? others : List.of(), merged);
      for (first.rewind(); first.next(); ) {
        step.run();
        if (merge
            ? !merged.contains(first.member(), first.memberLength())
            : othersAgree(first, false)) {
          out.add(first.member(), first.memberLength());
        }
      }
    }
  }

  /** Whether the member at the first set's cursor is in all the others, or in none. */
  private boolean othersAgree(Dictionary first, boolean present) {
    step.run();
    for (int i = 1; i < sets.size(); i++) {
      if (sets.get(i).find(first.member(), first.memberLength()) != present) {
        return false;
      }
    }
    return true;
  }

  private static void keep(Dictionary set, boolean mayRepeat, Gathered out) {
    if (mayRepeat) {
      out.addIfAbsent(set.member(), set.memberLength());
    } else {
      out.add(set.member(), set.memberLength());
    }
  }

  private void gather(List<Dictionary> sources, Gathered out) {
    for (Dictionary set : sources) {
      for (set.rewind(); set.next(); ) {
        step.run();
        out.addIfAbsent(set.member(), set.memberLength());
      }
    }
  }
}
