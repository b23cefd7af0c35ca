package io.holdfast.node.lua;

/**
 * What an encoder needs to tell an array from a map.
 *
 * @param highestPosition the largest key, or -1 unless every key is a whole number from 1
 */
record TableShape(int entries, int highestPosition) {
  static TableShape of(LuaStack stack, int table) {
    int entries = 0;
    int highest = 0;
    stack.pushNil();
    while (stack.next(table)) {
      entries++;
      double key = stack.type(-2) == Values.NUMBER ? stack.number(-2) : 0;
      boolean isPosition = key >= 1 && key == Math.floor(key);
      highest = isPosition && highest >= 0 ? Math.max(highest, (int) key) : -1;
      stack.pop(1);
    }
    return new TableShape(entries, highest);
  }
}
