package io.holdfast.node.stats;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest entries of a log, newest first. Any thread may use it. */
public abstract class BoundedLog<E> {
  private final Deque<E> entries = new ArrayDeque<>();
  private long capacity = 128;

  BoundedLog() {}

  public final synchronized List<E> newest(long count) {
    return entries.stream().limit(count).toList();
  }

  public final synchronized int size() {
    return entries.size();
  }

  public final synchronized void clear() {
    entries.clear();
  }

  public final synchronized long capacity() {
    return capacity;
  }

  public final synchronized void setCapacity(long most) {
    capacity = most;
    trim();
  }

  final synchronized void push(E entry) {
    entries.addFirst(entry);
    trim();
  }

  final synchronized void remove(E entry) {
    entries.remove(entry);
  }

  private void trim() {
    while (entries.size() > capacity) {
      entries.removeLast();
    }
  }
}
