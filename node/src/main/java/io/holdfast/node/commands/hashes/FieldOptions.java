package io.holdfast.node.commands.hashes;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.commands.Deadline;
import io.holdfast.node.exec.Call;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.hash.HashValue;
import org.jspecify.annotations.Nullable;

/** The options of HGETEX and HSETEX. One instance is reused. An option may be repeated. */
final class FieldOptions {
  /** What must be so of a key or its fields. */
  enum Presence {
    ANY,
    ABSENT,
    PRESENT;

    boolean allows(boolean exists) {
      return this == ANY || exists == (this == PRESENT);
    }

    private Presence then(Presence later) {
      if (this != ANY && this != later) {
        throw CommandException.syntax();
      }
      return later;
    }
  }

  private boolean setting;
  private @Nullable Deadline form;
  private int time;

  /** PERSIST or KEEPTTL: the opposite of what the command does unasked. */
  private boolean reversed;

  private Presence key = Presence.ANY;
  private Presence fields = Presence.ANY;
  private int firstField;

  /** {@code setting} is true for HSETEX. */
  FieldOptions parse(Args args, boolean setting) {
    this.setting = setting;
    form = null;
    reversed = false;
    key = fields = Presence.ANY;
    int keyword = FieldList.keyword(args, 2);
    for (int i = 2; i < keyword; i++) {
      Deadline named = Deadline.named(args, i);
      if (named != null && i + 1 < keyword && !reversed && (form == null || form == named)) {
        form = named;
        time = ++i;
      } else if (args.is(i, setting ? "keepttl" : "persist") && form == null) {
        reversed = true;
      } else if (!setting || !parsePresence(args, i)) {
        throw CommandException.syntax();
      }
    }
    firstField = FieldList.first(args, keyword, setting ? 2 : 1);
    return this;
  }

  int firstField() {
    return firstField;
  }

  Presence key() {
    return key;
  }

  Presence fields() {
    return fields;
  }

  /** Epoch milliseconds, {@link Entry#NEVER} or {@link HashValue#KEEP}. */
  long expiry(Call call) {
    if (form != null) {
      return form.readNonNegative(call, time);
    }
    return setting == reversed ? HashValue.KEEP : Entry.NEVER;
  }

  private boolean parsePresence(Args args, int i) {
    if (args.is(i, "nx")) {
      key = key.then(Presence.ABSENT);
    } else if (args.is(i, "xx")) {
      key = key.then(Presence.PRESENT);
    } else if (args.is(i, "fnx")) {
      fields = fields.then(Presence.ABSENT);
    } else if (args.is(i, "fxx")) {
      fields = fields.then(Presence.PRESENT);
    } else {
      return false;
    }
    return true;
  }
}
