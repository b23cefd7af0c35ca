package io.holdfast.node.commands;

import io.holdfast.node.exec.Call;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.text.RespWriter;
import io.holdfast.node.value.Gathered;
import io.holdfast.node.value.Packed;

/** Logs what a command did to a key, when a replica would not do the same from its words. */
public final class Effects {
  /** Keeps each command far below the limits on a request. */
  private static final int BYTES_PER_COMMAND = 256 << 10;

  private Effects() {}

  /** Starts a command on a key, for the caller to add this many more words to. */
  public static RespWriter log(Call call, String command, Entry key, int moreWords) {
    RespWriter out = call.log(2 + moreWords);
    long name = out.bulkOfLength(command.length());
    for (int i = 0; i < command.length(); i++) {
      Mem.putByte(name + i, command.charAt(i));
    }
    out.bulk(key.keyAddress(), key.keyLength());
    return out;
  }

  /** Logs a command that takes any number of elements, as many times as they need. */
  public static void logEach(Call call, String command, Entry key, Gathered elements) {
    for (long at = elements.begin(); at < elements.end(); ) {
      long end = Math.min(elements.end(), at + BYTES_PER_COMMAND);
      int count = 0;
      for (long ahead = at; ahead < end; ahead = Packed.next(ahead)) {
        count++;
      }
      for (RespWriter out = log(call, command, key, count); at < end; at = Packed.next(at)) {
        out.bulk(Packed.bytes(at), Packed.length(at));
      }
    }
  }
}
