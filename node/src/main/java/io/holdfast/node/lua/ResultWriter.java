package io.holdfast.node.lua;

import io.holdfast.node.command.Reply;

/** Turns what a script returns into its reply. A table may contain itself, so both are bounded. */
final class ResultWriter {
  private static final int MAX_DEPTH = 1000;

  private final LuaStack stack;
  private final ScriptGuard guard;
  private final Fields fields;
  private long start;
  private boolean nativeBooleans;

  ResultWriter(Interpreter lua, Fields fields) {
    stack = lua.stack;
    guard = lua.guard;
    this.fields = fields;
  }

  /**
   * Writes the value on top and pops it.
   *
   * @param nativeBooleans whether the script asked for RESP3, where false is not nil
   */
  void write(Reply reply, boolean nativeBooleans) {
    this.nativeBooleans = nativeBooleans;
    start = reply.mark();
    writeTop(reply, 0);
  }

  private void writeTop(Reply reply, int depth) {
    guard.checkGrowth(reply.mark() - start);
    int top = stack.top();
    switch (stack.type(top)) {
      case Values.STRING -> reply.bulk(stack.chars(top), stack.length(top));
      case Values.NUMBER -> reply.integer(Arguments.truncate(stack.number(top)));
      case Values.BOOLEAN -> writeBoolean(reply, stack.isTrue(top));
      case Values.TABLE -> writeTable(reply, top, depth + 1);
      default -> reply.nil();
    }
    stack.setTop(top - 1);
  }

  private void writeBoolean(Reply reply, boolean value) {
    if (nativeBooleans && reply.isResp3()) {
      reply.line('#', value ? "t" : "f");
    } else if (nativeBooleans || value) {
      reply.integer(value);
    } else {
      reply.nil();
    }
  }

  private void writeTable(Reply reply, int table, int depth) {
    if (depth > MAX_DEPTH) {
      reply.error("ERR reached lua stack limit");
    } else if (!stack.hasHashPart(stack.pointer(table)) || !writeByField(reply, table, depth)) {
      writeArray(reply, table, depth);
    }
  }

  /** Returns false if the table has no field that makes it something other than an array. */
  private boolean writeByField(Reply reply, int table, int depth) {
    if (stack.pushField(table, fields.err(), Values.STRING)) {
      reply.error(stack.text(-1));
    } else if (stack.pushField(table, fields.ok(), Values.STRING)) {
      reply.simple(stack.text(-1));
    } else if (stack.pushField(table, fields.real(), Values.NUMBER)) {
      reply.real(stack.number(-1));
    } else if (stack.pushField(table, fields.bigNumber(), Values.STRING)) {
      writeBigNumber(reply, stack.text(-1).replace('\r', ' ').replace('\n', ' '));
    } else if (stack.pushField(table, fields.verbatim(), Values.TABLE)
        && stack.pushField(table + 1, fields.format(), Values.STRING)
        && stack.pushField(table + 1, fields.string(), Values.STRING)) {
      writeVerbatim(reply);
    } else if (stack.pushField(table, fields.map(), Values.TABLE)) {
      reply.map(TableShape.of(stack, stack.top()).entries());
      writeEntries(reply, true, depth);
    } else if (stack.pushField(table, fields.set(), Values.TABLE)) {
      reply.set(TableShape.of(stack, stack.top()).entries());
      writeEntries(reply, false, depth);
    } else {
      return false;
    }
    return true;
  }

  private static void writeBigNumber(Reply reply, String digits) {
    if (reply.isResp3()) {
      reply.line('(', digits);
    } else {
      reply.bulk(digits);
    }
  }

  private void writeVerbatim(Reply reply) {
    reply.verbatim((stack.text(-2) + "   ").substring(0, 3), stack.chars(-1), stack.length(-1));
  }

  private void writeEntries(Reply reply, boolean withValues, int depth) {
    int table = stack.top();
    stack.pushNil();
    while (stack.next(table)) {
      stack.pushCopy(-2);
      writeTop(reply, depth);
      if (withValues) {
        writeTop(reply, depth);
      } else {
        stack.pop(1);
      }
    }
  }

  private void writeArray(Reply reply, int table, int depth) {
    int count = 0;
    while (hasElement(table, count + 1)) {
      count++;
    }
    reply.array(count);
    for (int i = 1; i <= count; i++) {
      stack.pushElement(table, i);
      writeTop(reply, depth);
    }
  }

  private boolean hasElement(int table, int position) {
    stack.pushElement(table, position);
    boolean present = stack.type(-1) != Values.NIL;
    stack.pop(1);
    return present;
  }
}
