package io.holdfast.node.command;

import java.util.List;

/** What a command does with one of its keys, as ACL rules and COMMAND see it. */
public enum Access {
  /** Tells no more than the key's type, size or members' presence: either right will do. */
  METADATA(false, false, "RO"),
  READ(true, false, "RO access"),
  /** Changes the key, and its reply shows nothing that the key held. */
  WRITE(false, true, "RW update"),
  READ_WRITE(true, true, "RW access update");

  private final boolean reads;
  private final boolean writes;
  private final String flags;

  Access(boolean reads, boolean writes, String flags) {
    this.reads = reads;
    this.writes = writes;
    this.flags = flags;
  }

  public boolean reads() {
    return reads;
  }

  public boolean writes() {
    return writes;
  }

  /** The flags of Redis's key specifications. */
  public List<String> flags() {
    return List.of(flags.split(" "));
  }
}
