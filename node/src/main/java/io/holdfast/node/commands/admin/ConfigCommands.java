package io.holdfast.node.commands.admin;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.NOSCRIPT;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Help;
import io.holdfast.node.config.Parameter;
import io.holdfast.node.config.Parameters;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.Glob;
import io.holdfast.protocol.cluster.ClusterSetting;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** CONFIG: reading and changing the {@link Parameters} of a running node. */
public final class ConfigCommands {
  public static final Family FAMILY =
      new Family(
          "server",
          new Row("config|get", -3, Keys.NONE, ConfigCommands::get, ADMIN, NOSCRIPT),
          new Row("config|set", -4, Keys.NONE, ConfigCommands::set, ADMIN, NOSCRIPT),
          new Row("config|resetstat", 2, Keys.NONE, ConfigCommands::reset, ADMIN, NOSCRIPT),
          Help.command(
              "config",
              "GET <pattern> ... -- Return the parameters that match, with their values.",
              "SET <parameter> <value> ... -- Change parameters; some, for the whole cluster.",
              "RESETSTAT -- Start INFO's counters from zero."));

  private static final int LONGEST_VALUE = 4096;

  /** Long enough for each of several sentinels to fail to answer. */
  private static final long LONGEST_WAIT_MILLIS = 30_000;

  /** A CONFIG SET that the sentinels have yet to confirm. */
  private record Pending(CompletableFuture<?> change) implements Session.Wait {
    @Override
    public void end() {}
  }

  private ConfigCommands() {}

  private static void get(Call call) {
    Args args = call.args();
    Map<String, Parameter> found = call.engine().parameters().all();
    Set<String> wanted = new HashSet<>();
    for (int i = 2; i < args.count(); i++) {
      Glob pattern = new Glob(args.excerpt(i).toLowerCase(Locale.ROOT));
      found.keySet().stream().filter(pattern::matches).forEach(wanted::add);
    }
    found.keySet().retainAll(wanted);
    call.reply().map(found.size());
    found.forEach(
        (name, parameter) -> {
          call.reply().bulk(name);
          call.reply().bulk(parameter.getter().get());
        });
  }

  private static void set(Call call) {
    if (call.waitingFor() instanceof Pending pending) {
      await(call, pending);
      return;
    }
    Args args = call.args();
    if (args.count() % 2 != 0) {
      throw CommandException.syntax();
    }
    Parameters parameters = call.engine().parameters();
    Map<String, Runnable> changes = new LinkedHashMap<>();
    Map<String, String> shared = new LinkedHashMap<>();
    for (int i = 2; i < args.count(); i += 2) {
      String name = args.excerpt(i);
      Parameter parameter =
          parameters
              .named(name)
              .orElseThrow(
                  () ->
                      CommandException.error(
                          "Unknown option or number of arguments for CONFIG SET - '" + name + "'"));
      if (changes.put(parameter.name(), prepare(parameter, args, i)) != null) {
        throw failure(name, "duplicate parameter");
      }
      if (ClusterSetting.named(parameter.name())
          .filter(ClusterSetting::followsConfigSet)
          .isPresent()) {
        shared.put(parameter.name(), args.text(i + 1));
      }
    }
    Parameters.Cluster cluster = parameters.cluster();
    if (cluster == null || shared.isEmpty()) {
      apply(parameters, changes.values());
      call.reply().ok();
    } else if (call.isNested()) {
      throw failure(
          shared.keySet().iterator().next(), "a setting of the cluster cannot be set inside MULTI");
    } else {
      changes.keySet().removeAll(shared.keySet());
      awaitFirst(call, cluster.change(shared).thenRun(() -> apply(parameters, changes.values())));
    }
  }

  private static void apply(Parameters parameters, Collection<Runnable> changes) {
    synchronized (parameters) {
      changes.forEach(Runnable::run);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The woken command reads the outcome.
  private static void awaitFirst(Call call, CompletableFuture<?> change) {
    Session.Link link = call.session().link;
    change.whenComplete((_, _) -> link.wake());
    await(call, new Pending(change));
  }

  private static void await(Call call, Pending pending) {
    switch (pending.change().state()) {
      case SUCCESS -> call.reply().ok();
      case FAILED ->
          throw unconfirmed(String.valueOf(pending.change().exceptionNow().getMessage()));
      case RUNNING, CANCELLED -> {
        if (call.timedOut()) {
          throw unconfirmed("they have not answered");
        }
        call.sleep(pending, LONGEST_WAIT_MILLIS);
      }
    }
  }

  private static CommandException unconfirmed(String why) {
    return CommandException.error("the sentinels did not confirm CONFIG SET: " + why);
  }

  private static Runnable prepare(Parameter parameter, Args args, int i) {
    Parameter.Setter setter = parameter.setter();
    if (setter == null) {
      throw failure(args.excerpt(i), "can't set immutable config");
    }
    if (args.length(i + 1) > LONGEST_VALUE) {
      throw failure(args.excerpt(i), "argument is longer than " + LONGEST_VALUE + " bytes");
    }
    try {
      return setter.prepare(args.text(i + 1));
    } catch (IllegalArgumentException e) {
      throw failure(args.excerpt(i), String.valueOf(e.getMessage()));
    }
  }

  private static CommandException failure(String name, String why) {
    return CommandException.error(
        "CONFIG SET failed (possibly related to argument '" + name + "') - " + why);
  }

  private static void reset(Call call) {
    call.engine().info().resetCounters();
    call.reply().ok();
  }
}
