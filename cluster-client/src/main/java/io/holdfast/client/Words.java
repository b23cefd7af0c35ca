package io.holdfast.client;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The words of a command's options so far. Adding some makes a copy, so options can be shared. */
record Words(List<Object> list) {
  static Words of(Object... words) {
    return new Words(List.of(words));
  }

  Words and(Object... more) {
    List<Object> all = new ArrayList<>(list);
    Collections.addAll(all, more);
    return new Words(all);
  }
}
