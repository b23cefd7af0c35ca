package io.holdfast.node.forward;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.acl.User;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.tracking.ClientTracker;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One command on its way to another node, and then its answer. A {@link Forwarder} uses each again
 * and again.
 *
 * <p>That makes it a <em>writer</em> in the sense of {@code HF.ONCE}: it has one write outstanding
 * at a time. So every write goes with a token, and can be sent again after a failover.
 */
final class Request {
  /** In place of a slot: the command is for all shards. */
  static final int EVERY_SHARD = -3;

  private static final int KEPT_BYTES = 2048;

  /** How far it has come. */
  enum State {
    PENDING,
    ANSWERED,
    /** Answered with an error. */
    FAILED,
    /** It is a part for one shard, and the slots have moved since the whole was divided. */
    OUTDATED,
    /** It may or may not have run, so no answer would be true. */
    LOST
  }

  /** The frames to send, of which only the last is answered. Then the answer. */
  final Buffer bytes = new Buffer();

  /** Where it goes: to this shard if one is named, or else by its slot. */
  @Nullable String shard;

  int slot;

  /** Null if no client waits for it. */
  @Nullable Backlog client;

  /** What it is a part of. */
  @Nullable Join whole;

  /** Set if a proxy sent it to describe the cluster. */
  InfoPoll.@Nullable Question question;

  /** Set if it needs a link to itself. */
  @Nullable Tunnels tunnels;

  /** Set if its client caches keys; with the flags that held when the client sent it. */
  @Nullable ClientTracker tracker;

  int trackerFlags;

  /** It gives a master that tracker's prefixes. */
  boolean setsPrefixes;

  State state = State.PENDING;

  /** Its client is to see no answer. */
  boolean silent;

  /** Its client cannot go on after an error in answer to it. */
  boolean endsOnError;

  /** It is an EXEC that is void without the link that made its watches. */
  boolean watched;

  /** It is a read that must not go again. */
  boolean overtaken;

  /** It is a write that was divided, and some of its parts have run. */
  boolean ranInPart;

  /** It is a resent EXEC whose commands could not be queued this time. */
  boolean queueFailed;

  /** The error that the forwarder itself answered it with, whatever its dialect. */
  @Nullable String refusal;

  /** When it was first written to a link; 0 until then. */
  long sentAt;

  /** How many bytes of the node's own replies to its client come before it. */
  long position;

  /** What its client and its worker are charged for it. */
  long weight;

  /** Gives back the memory that a large request has been lent. */
  @Nullable Runnable loan;

  private final long writerHigh;
  private final long writerLow;
  private long sequence;
  private @Nullable Command command;
  private long lastFrame;

  Request(long writerHigh, long writerLow) {
    this.writerHigh = writerHigh;
    this.writerLow = writerLow;
  }

  @SuppressWarnings("ReferenceEquality") // Storing a reference costs a collector's barrier.
  void begin(Command next) {
    if (next != command) {
      command = next;
    }
    state = State.PENDING;
    slot = KeySlot.NONE;
  }

  Command command() {
    return Objects.requireNonNull(command);
  }

  /** Call this before any frame is opened. */
  void track(ClientTracker client) {
    tracker = client;
    trackerFlags =
        (client.remembersReads() ? Frames.REMEMBERS_READS : 0)
            | (client.ignoresOwnWrites() ? Frames.IGNORES_OWN_WRITES : 0);
  }

  boolean writes() {
    return (command().is(Flag.WRITE) || command().is(Flag.MAY_REPLICATE))
        && !command().is(Flag.REPEATABLE);
  }

  /** Whether it is a write that an earlier send may have applied. */
  boolean isInDoubt() {
    return Frames.has(frame(), Frames.AGAIN);
  }

  /** It was sent, and its link has gone. */
  void doubt() {
    if (Frames.has(frame(), Frames.ONCE)) {
      Frames.set(frame(), Frames.AGAIN);
    }
  }

  /** The address of the frame that is answered. */
  long frame() {
    return bytes.address() + lastFrame;
  }

  /** Adds the command as a client sent it, with the client's token if it has one. */
  void add(int dialect, int db, int flags, @Nullable User user, Args args) {
    int all = user == null ? flags : flags | Frames.AS_USER;
    if (args.isWrapped()) {
      open(dialect, db, all | Frames.ONCE | (args.isResent() ? Frames.AGAIN : 0));
      Mem.copy(args.token(), Frames.token(frame()), Frames.TOKEN_BYTES);
    } else {
      open(dialect, db, all);
    }
    if (user != null) {
      addWord(user.name());
    }
    for (int i = 0; i < args.count(); i++) {
      Frames.addWord(bytes, args.address(i), args.length(i));
    }
    Frames.end(bytes, lastFrame);
  }

  /** Adds all of another request, token included. */
  void addFramesOf(Request other) {
    lastFrame = bytes.size() + other.lastFrame;
    bytes.append(other.bytes.address(), other.bytes.size());
  }

  /** The error that it failed with, code first. */
  String error() {
    if (refusal != null) {
      return refusal;
    }
    String answer = new String(bytes.toBytes(), ISO_8859_1);
    return answer.startsWith("-") ? answer.substring(1).strip() : "ERR a shard refused it";
  }

  /** Starts a frame, for words to follow. A write that is to be answered gets a new token. */
  void open(int dialect, int db, int flags) {
    boolean once = writes() && (flags & Frames.QUIET) == 0;
    int all = flags | (once ? Frames.ONCE : 0) | (tracker == null ? 0 : Frames.TRACKED);
    lastFrame = Frames.begin(bytes, dialect, db, all);
    if (tracker != null) {
      Frames.setTracker(frame(), tracker.number(), trackerFlags);
    }
    if (once) {
      long token = Frames.token(frame());
      Mem.putLong(token, writerHigh);
      Mem.putLong(token + Long.BYTES, writerLow);
      Mem.putLong(token + 2 * Long.BYTES, Long.reverseBytes(++sequence));
    }
  }

  void addWord(Args args, int i) {
    Frames.addWord(bytes, args.address(i), args.length(i));
    Frames.end(bytes, lastFrame);
  }

  void addWord(String word) {
    Frames.addWord(bytes, word.getBytes(ISO_8859_1));
    Frames.end(bytes, lastFrame);
  }

  /** Puts these words, which blanks separate, in place of as many at the end of the command. */
  void replaceLastWords(String text) {
    String[] replacements = text.split(" ", -1);
    Args old = words(new Args());
    long first = old.address(old.count() - replacements.length);
    bytes.truncate(first - Integer.BYTES - bytes.address());
    for (String word : replacements) {
      addWord(word);
    }
  }

  /** Shows the words of the frame that is answered. */
  Args words(Args into) {
    into.clear();
    Frames.readWords(frame(), into);
    return into;
  }

  void repay() {
    if (loan != null) {
      loan.run();
      loan = null;
    }
  }

  void clear() {
    repay();
    if (bytes.capacity() > KEPT_BYTES) {
      bytes.close();
    }
    bytes.truncate(0);
    shard = null;
    client = null;
    whole = null;
    question = null;
    tunnels = null;
    tracker = null;
    setsPrefixes = false;
    silent = false;
    endsOnError = false;
    watched = false;
    overtaken = false;
    ranInPart = false;
    queueFailed = false;
    refusal = null;
    sentAt = 0;
    weight = 0;
  }
}
