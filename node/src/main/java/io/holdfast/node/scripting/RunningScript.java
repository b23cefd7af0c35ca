package io.holdfast.node.scripting;

import io.holdfast.node.acl.Denial;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.lua.ScriptHost;
import io.holdfast.node.memory.ProcessMemory;
import io.holdfast.node.stats.AclLog;
import io.holdfast.node.store.StoreException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node as the one running script sees it. SCRIPT KILL may come from any thread, and races with
 * the script's first write for one atomic state: so a killed script has written nothing.
 */
final class RunningScript implements ScriptHost {
  static final int IDLE = 0;
  static final int READING = 1;
  static final int WRITING = 2;
  static final int KILLED = 3;

  private static final Logger LOG = LoggerFactory.getLogger(RunningScript.class);
  private static final String BUSY =
      "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.";

  /** After this long other clients are told BUSY rather than kept waiting; 0 for never. */
  volatile long busyAfterMillis = 5000;

  private final Engine engine;
  private final Allowance allowance;
  private final AtomicInteger state = new AtomicInteger();
  private @Nullable Call call;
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

  void begin(Call call, boolean readOnly, boolean allowsOom) {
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
    if (busy) {
      busy = false;
      engine.admission().setBusyError(null);
    }
  }

  /** Kills the script unless it has written, and returns the state that it was in. */
  int kill() {
    return state.compareAndExchange(READING, KILLED);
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
    firstBreath = hasBreathed ? firstBreath : now;
    hasBreathed = true;
    long limit = busyAfterMillis;
    if (!busy && limit > 0 && TimeUnit.NANOSECONDS.toMillis(now - firstBreath) >= limit) {
      if (call().isOnReplica()) {
        // It keeps the log from being applied, and so every write on the master from its answer.
        return "ERR a script on a replica may run for at most " + limit + " ms";
      }
      busy = true;
      engine.admission().setBusyError(BUSY);
      LOG.warn("A script has run for {} ms: other clients now get BUSY until it ends", limit);
    }
    call().breathe();
    return state.get() == KILLED ? ScriptHost.KILLED : null;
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
    return state.compareAndSet(READING, WRITING) ? null : ScriptHost.KILLED;
  }

  private Call call() {
    return Objects.requireNonNull(call);
  }
}
