package io.holdfast.node.commands.strings;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.commands.Deadline;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Local;
import io.holdfast.node.store.Entry;
import io.holdfast.node.text.RespWriter;
import org.jspecify.annotations.Nullable;

/** The options of SET and MSETEX. Each call reuses one instance. */
final class SetOptions {
  private static final Local<SetOptions> REUSED = new Local<>(SetOptions::new);

  private boolean ifAbsent;
  private boolean ifPresent;
  private int comparand;
  private boolean get;
  private boolean keepTtl;
  private long deadline;

  private SetOptions() {}

  /**
   * Reads the words from this one on.
   *
   * @param oneKey whether GET and IFEQ are allowed
   */
  static SetOptions parse(Call call, int from, boolean oneKey) {
    SetOptions options = call.local(REUSED);
    options.read(call, from, oneKey);
    return options;
  }

  private void read(Call call, int from, boolean oneKey) {
    Args args = call.args();
    ifAbsent = false;
    ifPresent = false;
    comparand = 0;
    get = false;
    keepTtl = false;
    Deadline form = null;
    int time = 0;
    for (int i = from; i < args.count(); i++) {
      if (args.is(i, "nx") && !ifPresent && comparand == 0) {
        ifAbsent = true;
      } else if (args.is(i, "xx") && !ifAbsent && comparand == 0) {
        ifPresent = true;
      } else if (args.is(i, "get") && oneKey) {
        get = true;
      } else if (args.is(i, "keepttl") && form == null) {
        keepTtl = true;
      } else if (args.is(i, "ifeq") && oneKey && !isConditional() && i + 1 < args.count()) {
        comparand = ++i;
      } else {
        form = deadlineAt(args, i, form, keepTtl);
        time = ++i;
      }
    }
    deadline = form == null ? Entry.NEVER : form.readPositive(call, time);
  }

  /** Reads the name of a deadline, which needs a value and may repeat but not change. */
  static Deadline deadlineAt(Args args, int i, @Nullable Deadline earlier, boolean barred) {
    Deadline form = Deadline.named(args, i);
    if (form == null || barred || (earlier != null && earlier != form) || i + 1 == args.count()) {
      throw CommandException.syntax();
    }
    return form;
  }

  boolean isConditional() {
    return ifAbsent || ifPresent || compares();
  }

  boolean compares() {
    return comparand != 0;
  }

  boolean showsOldValue() {
    return get;
  }

  boolean setsDeadline() {
    return deadline != Entry.NEVER;
  }

  /** Whether the key meets the condition, if there is one. */
  boolean allows(Entry entry, Args args) {
    if (compares()) {
      return Strings.matches(entry, args, comparand);
    }
    return entry.exists() ? !ifAbsent : !ifPresent;
  }

  long expiryFor(Entry entry) {
    return keepTtl && entry.exists() ? entry.expiry() : deadline;
  }

  /** Logs one key's change as a SET with no condition, which every release can replay. */
  void logAsSet(Call call, int key) {
    if (!call.isLogging()) {
      return;
    }
    Args args = call.args();
    RespWriter out = call.log(setsDeadline() ? 5 : keepTtl ? 4 : 3);
    out.bulk("SET");
    out.bulk(args.address(key), args.length(key));
    out.bulk(args.address(key + 1), args.length(key + 1));
    if (setsDeadline()) {
      out.bulk("PXAT");
      out.bulkLong(deadline);
    } else if (keepTtl) {
      out.bulk("KEEPTTL");
    }
  }
}
