package io.holdfast.node.command;

import io.holdfast.node.memory.Mem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Every command, found by name in any letter case with no garbage. Filled before serving. */
public final class CommandTable {
  private static final int SLOT_BITS = 11;
  private static final long LOWER_CASE = 0x2020202020202020L;
  private static final int LONGEST_ECHO = 128;

  /** A command, or a word such as CLIENT that has subcommands, or both. */
  private static final class Name {
    final String text;
    final int length;
    final long prefix;
    final List<Name> subcommands = new ArrayList<>();
    @Nullable Command command;

    Name(String text) {
      this.text = text;
      this.length = text.length();
      long word = 0;
      for (int i = Math.min(Long.BYTES, text.length()) - 1; i >= 0; i--) {
        word = word << 8 | text.charAt(i);
      }
      this.prefix = word | LOWER_CASE;
    }
  }

  private final @Nullable Name[] slots = new Name[1 << SLOT_BITS];
  private final Map<String, Command> byName = new HashMap<>();
  private final List<Family> families = new ArrayList<>();

  public void add(Family family) {
    families.add(family);
    for (Command command : family.commands()) {
      if (byName.put(command.name(), command) != null) {
        throw new IllegalArgumentException(command + " is declared twice");
      }
      String[] words = command.name().split("\\|", 2);
      Name name = intern(words[0]);
      if (words.length == 2) {
        name.subcommands.add(new Name(words[1]));
        name = name.subcommands.getLast();
      }
      name.command = command;
    }
  }

  public List<Family> families() {
    return List.copyOf(families);
  }

  public Optional<Command> named(String name) {
    return Optional.ofNullable(byName.get(name.toLowerCase(Locale.ROOT)));
  }

  /** Returns the command, if there is one that takes this many arguments: see {@link #whyNot}. */
  public @Nullable Command find(Args args) {
    Command command = resolve(args);
    return command != null && command.accepts(args.count()) ? command : null;
  }

  /** Returns the command that the arguments name, however many they are. */
  public @Nullable Command resolve(Args args) {
    Name name = lookUp(args);
    return name == null ? null : choose(name, args);
  }

  /** Whether the first words name a command for clients, whatever the count of the others. */
  public boolean knows(Args args) {
    Command command = resolve(args);
    return command == null ? args.count() == 1 && lookUp(args) != null : !command.is(Flag.INTERNAL);
  }

  /** Whether the first word is one such as CLIENT. */
  public boolean hasSubcommands(Args args) {
    Name name = lookUp(args);
    return name != null && !name.subcommands.isEmpty();
  }

  /** Redis's error for arguments that name no command a client may run. */
  public CommandException whyNot(Args args) {
    Name name = lookUp(args);
    Command command = name == null ? null : choose(name, args);
    if (name == null || (command != null && command.is(Flag.INTERNAL))) {
      StringBuilder given = new StringBuilder();
      for (int i = 1; i < args.count() && given.length() < LONGEST_ECHO; i++) {
        String start = args.text(i, LONGEST_ECHO - given.length());
        given.append('\'').append(start).append("' ");
      }
      return CommandException.error(
          "unknown command '%s', with args beginning with: %s"
              .formatted(args.text(0, LONGEST_ECHO), given));
    }
    if (command != null) {
      return CommandException.arity(command);
    }
    return CommandException.error(
        args.count() == 1
            ? "wrong number of arguments for '%s' command".formatted(name.text)
            : "unknown subcommand '%s'. Try %s HELP."
                .formatted(args.text(1, LONGEST_ECHO), name.text.toUpperCase(Locale.ROOT)));
  }

  private static @Nullable Command choose(Name name, Args args) {
    if (name.subcommands.isEmpty() || args.count() == 1) {
      return name.command;
    }
    for (Name subcommand : name.subcommands) {
      if (args.is(1, subcommand.text)) {
        return subcommand.command;
      }
    }
    return null;
  }

  private @Nullable Name lookUp(Args args) {
    int length = args.length(0);
    long prefix = Mem.getPartialLong(args.address(0), Math.min(Long.BYTES, length)) | LOWER_CASE;
    for (int slot = firstSlot(prefix); ; slot = nextSlot(slot)) {
      Name name = slots[slot];
      if (name == null
          || (name.prefix == prefix
              && name.length == length
              && (length <= Long.BYTES || args.is(0, name.text)))) {
        return name;
      }
    }
  }

  private Name intern(String text) {
    Name added = new Name(text);
    for (int slot = firstSlot(added.prefix); ; slot = nextSlot(slot)) {
      Name name = slots[slot];
      if (name == null) {
        slots[slot] = added;
        return added;
      }
      if (name.text.equals(text)) {
        return name;
      }
    }
  }

  private static int firstSlot(long prefix) {
    return (int) ((prefix * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - SLOT_BITS));
  }

  private int nextSlot(int slot) {
    return (slot + 1) & (slots.length - 1);
  }
}
