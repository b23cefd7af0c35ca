package io.holdfast.node.value.stream;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;

/**
 * A reusable view of things that are known by name and listed in its order: a stream's groups, or a
 * group's consumers. It shows one member at a time. Each is a block that is never resized, and a
 * tree holds their handles.
 *
 * <pre>
 * Member: | 0 length of the name | 4 owner | 8 the subclass's fields | name |
 * </pre>
 */
public abstract class Roster {
  static final int FIELDS = 8;

  private static final int NAME_LENGTH = 0;
  private static final int OWNER = 4;

  private final class Names extends RecordTree {
    private long sought;
    private int soughtLength;

    Names(Blocks blocks) {
      super(blocks, Integer.BYTES, Integer.BYTES);
    }

    @Override
    int compareSought(long key) {
      long other = blocks.address(Mem.getInt(key));
      int length = Mem.getInt(other + NAME_LENGTH);
      return length == soughtLength && Mem.equal(sought, other + nameOffset, length)
          ? 0
          : Mem.compare(sought, soughtLength, other + nameOffset, length);
    }

    @Override
    void storeSought(long key) {
      Mem.putInt(key, handle);
    }
  }

  private final Names names;
  private final int nameOffset;
  private int owner;
  private int handle;
  private long member;

  Roster(Blocks blocks, int nameOffset) {
    this.names = new Names(blocks);
    this.nameOffset = nameOffset;
  }

  public final long count() {
    return names.size();
  }

  /** Shows the member with this name, if there is one. */
  public final boolean find(long name, int length) {
    names.sought = name;
    names.soughtLength = length;
    return showIf(names.search());
  }

  /** Shows the member with this name, and returns true if it had to add it. */
  public final boolean findOrAdd(long name, int length) {
    if (find(name, length)) {
      return false;
    }
    int added = names.blocks.allocate(nameOffset + length);
    long block = names.blocks.address(added);
    Mem.fill(block, nameOffset, 0);
    Mem.putInt(block + NAME_LENGTH, length);
    Mem.putInt(block + OWNER, owner);
    Mem.copy(name, block + nameOffset, length);
    show(added);
    names.insert();
    return true;
  }

  public final boolean first() {
    return showIf(names.first());
  }

  /** Shows the member after the one that was last found or listed, if there is one. */
  public final boolean next() {
    return showIf(names.step(true));
  }

  public final long name() {
    return member + nameOffset;
  }

  public final int nameLength() {
    return Mem.getInt(member + NAME_LENGTH);
  }

  /** Tells the member on show from all others of its stream. */
  public final int handle() {
    return handle;
  }

  /** Removes the member that has just been found, with all that it owns. */
  public final void remove() {
    releaseMember();
    names.remove();
    names.blocks.free(handle);
  }

  /** Points the views of what the member owns at it. */
  abstract void enterMember();

  /** Frees what the member owns. */
  abstract void releaseMember();

  final void at(int owner, long anchor) {
    this.owner = owner;
    names.at(owner, anchor);
  }

  /** The address of the member on show. */
  final long member() {
    return member;
  }

  /** Shows a member without losing the place in a listing. */
  final void show(int shown) {
    handle = shown;
    member = names.blocks.address(shown);
    enterMember();
  }

  /** Shows a member, and lets a listing go on from it. */
  final void resumeAt(int shown) {
    show(shown);
    find(name(), nameLength());
  }

  final int ownerOf(int other) {
    return Mem.getInt(names.blocks.address(other) + OWNER);
  }

  final void clear() {
    for (boolean more = first(); more; more = next()) {
      releaseMember();
      names.blocks.free(handle);
    }
    names.clear();
  }

  private boolean showIf(boolean found) {
    if (found) {
      show(Mem.getInt(names.record()));
    }
    return found;
  }
}
