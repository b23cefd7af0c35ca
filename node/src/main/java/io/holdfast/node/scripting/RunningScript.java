package io.holdfast.node.scripting;

import io.holdfast.node.acl.Denial;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.lua.Library;
import io.holdfast.node.lua.ScriptHost;
import io.holdfast.node.memory.ProcessMemory;
import io.holdfast.node.stats.AclLog;
import io.holdfast.node.store.StoreException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node as the one running script sees it. SCRIPT KILL may come from any thread, and races with
 * the script's first write for one atomic state: so a killed script has written nothing.
 */
final class RunningScript implements ScriptHost {
  private static final int IDLE = 0;
  private static final int READING = 1;
  private static final int WRITING = 2;
  private static final int KILLED = 3;

  private static final Logger LOG = LoggerFactory.getLogger(RunningScript.class);
  private static final long LONGEST_LOAD_MILLIS = 500;
  private static final int MOST_WORDS_SHOWN = 32;

  /** What is running. A library's own code runs when it is loaded. */
  enum Kind {
    SCRIPT,
    FUNCTION,
    LIBRARY
  }

  /** The start of a command that has run for some milliseconds, and since when. */
  record LongRun(List<String> words, long since) {}

  /** After this long other clients are told BUSY rather than kept waiting; 0 for never. */
  volatile long busyAfterMillis = 5000;

  private final Engine engine;
  private final Allowance allowance;
  private final AtomicInteger state = new AtomicInteger();
  private @Nullable Call call;
  private Kind kind = Kind.SCRIPT;
  private volatile @Nullable LongRun longFunction;
  private boolean readOnly;
  private boolean allowsOom;
  private int callersDb;
  private boolean hasBreathed;
  private long firstBreath;
  private boolean busy;

  RunningScript(Engine engine) {
    this.engine = engine;
    this.allowance = new Allowance(engine.store().pool(), ProcessMemory::spare);
  }

  void begin(Call call, Kind kind, boolean readOnly, boolean allowsOom) {
    this.kind = kind;
    this.call = call;
    this.readOnly = readOnly;
    this.allowsOom = allowsOom;
    callersDb = call.session().db;
    hasBreathed = false;
    allowance.forget();
    state.setRelease(READING);
  }

  void end() {
    state.setRelease(IDLE);
    call().session().db = callersDb;
    if (hasBreathed) {
      longFunction = null;
    }
    if (busy) {
      busy = false;
      engine.admission().setBusyError(null);
    }
  }

  /** Kills the script unless it has written, and returns the state that it was in. */
  int kill() {
    return state.compareAndExchange(READING, KILLED);
  }

  /** Answers SCRIPT KILL or FUNCTION KILL, each of which stops only its own kind. */
  void answerKill(Call asker, boolean ofFunction) {
    if (state.get() != IDLE && ofFunction == (kind == Kind.SCRIPT)) {
      throw new CommandException(busyError());
    }
    switch (kill()) {
      case IDLE -> throw new CommandException("NOTBUSY No scripts in execution right now.");
      case WRITING ->
          throw new CommandException(
              "UNKILLABLE Sorry the script already executed write commands against the dataset. You"
                  + " can either wait the script termination or kill the server in a hard way"
                  + " using the SHUTDOWN NOSAVE command.");
      default -> asker.reply().ok();
    }
  }

  /** Any thread may ask. A function that is quicker than one breath is never seen. */
  @Nullable LongRun longFunction() {
    return longFunction;
  }

  @Override
  public void execute(Args args, Reply reply) {
    Command command = engine.table().find(args);
    if (command == null || command.is(Flag.INTERNAL)) {
      reply.error(
          knows(args)
              ? "ERR Wrong number of args calling Redis command from script"
              : "ERR Unknown Redis command called from script: '" + nameIn(args) + "'");
      return;
    }
    String objection = objection(command, args);
    if (objection == null) {
      call().run(command, args, reply);
    } else {
      reply.error(objection);
    }
  }

  /** With its subcommand, if that is the word that is unknown. */
  private String nameIn(Args args) {
    boolean isContainer = args.count() > 1 && engine.table().hasSubcommands(args);
    return isContainer ? args.excerpt(0) + " " + args.excerpt(1) : args.excerpt(0);
  }

  @Override
  public boolean permits(Args args) {
    Command command = engine.table().find(args);
    return command == null || call().session().denial(command, args) == null;
  }

  @Override
  public boolean knows(Args args) {
    return engine.table().knows(args);
  }

  @Override
  public long memoryLimit(long wanted) {
    return allowance.limitFor(wanted);
  }

  @Override
  public @Nullable String breathe() {
    long now = System.nanoTime();
    if (!hasBreathed) {
      hasBreathed = true;
      firstBreath = now;
      longFunction = kind == Kind.FUNCTION ? new LongRun(firstWords(), now) : null;
    }
    if (kind == Kind.LIBRARY
        && TimeUnit.NANOSECONDS.toMillis(now - firstBreath) > LONGEST_LOAD_MILLIS) {
      return "ERR FUNCTION LOAD timeout";
    }
    long limit = busyAfterMillis;
    if (!busy && limit > 0 && TimeUnit.NANOSECONDS.toMillis(now - firstBreath) >= limit) {
      if (call().isOnReplica()) {
        // It keeps the log from being applied, and so every write on the master from its answer.
        return "ERR a script on a replica may run for at most " + limit + " ms";
      }
      busy = true;
      engine.admission().setBusyError(busyError());
      LOG.warn("A script has run for {} ms: other clients now get BUSY until it ends", limit);
    }
    call().breathe();
    return state.get() == KILLED ? killedError() : null;
  }

  private @Nullable String objection(Command command, Args args) {
    Denial denial = call().session().denial(command, args);
    if (command.is(Flag.NOSCRIPT)) {
      return "ERR This Redis command is not allowed from script";
    } else if (denial != null) {
      engine.statistics().aclLog().denied(denial, call().session(), AclLog.Context.LUA);
      return "ERR ACL failure in script: " + denial.brief();
    } else if (!command.is(Flag.WRITE) && !command.is(Flag.MAY_REPLICATE)) {
      return null;
    } else if (readOnly) {
      return "ERR Write commands are not allowed from read-only scripts.";
    }
    long longestRecord = allowance.limitFor(call().loggedBytes());
    if (call().loggedBytes() > longestRecord) {
      return "ERR a script may write at most " + longestRecord + " bytes of commands";
    }
    return command.is(Flag.WRITE) && state.get() != WRITING ? admitFirstWrite(command, args) : null;
  }

  /** A full node refuses here, where the script can still fail as a whole. */
  private @Nullable String admitFirstWrite(Command command, Args args) {
    if (call().isOnReplica()) {
      return CommandException.readOnly().text();
    } else if (command.is(Flag.DENYOOM) && !allowsOom && !call().makeRoom(args.bytes())) {
      return CommandException.of(StoreException.Reason.OUT_OF_MEMORY).text();
    }
    return state.compareAndSet(READING, WRITING) ? null : killedError();
  }

  private List<String> firstWords() {
    Args args = call().args();
    return IntStream.range(0, Math.min(args.count(), MOST_WORDS_SHOWN))
        .mapToObj(i -> args.text(i, Library.LONGEST_NAME))
        .toList();
  }

  private String busyError() {
    return "BUSY Redis is busy running a script. You can only call %s KILL or SHUTDOWN NOSAVE."
        .formatted(kind == Kind.SCRIPT ? "SCRIPT" : "FUNCTION");
  }

  private String killedError() {
    return kind == Kind.SCRIPT
        ? ScriptHost.KILLED
        : "ERR Script killed by user with FUNCTION KILL.";
  }

  private Call call() {
    return Objects.requireNonNull(call);
  }
}
