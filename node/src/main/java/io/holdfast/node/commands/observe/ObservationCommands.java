package io.holdfast.node.commands.observe;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NO_MULTI;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Help;
import io.holdfast.node.config.Parameter;
import io.holdfast.node.config.Parameters;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Row;
import io.holdfast.node.stats.AclLog;
import io.holdfast.node.stats.CommandFigures;
import io.holdfast.node.stats.InfoSections;
import io.holdfast.node.stats.SlowLog;
import io.holdfast.node.stats.Statistics;
import io.holdfast.protocol.cluster.ClusterSetting;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** SLOWLOG, MONITOR and LATENCY, with their settings and their lines of INFO. */
public final class ObservationCommands {
  private static final int USUAL_ENTRIES = 10;

  private final Statistics statistics;
  private final SlowLog slowLog;

  private ObservationCommands(Statistics statistics) {
    this.statistics = statistics;
    this.slowLog = statistics.slowLog();
  }

  public static void install(Engine engine) {
    ObservationCommands commands = new ObservationCommands(engine.statistics());
    engine.table().add(commands.family());
    commands.addTo(engine.parameters());
    commands.addTo(engine.info());
  }

  private Family family() {
    return new Family(
        "server",
        new Row("monitor", 1, Keys.NONE, this::monitor, ADMIN, NOSCRIPT, NO_MULTI),
        new Row("slowlog|get", -2, Keys.NONE, this::slowCommands, ADMIN),
        new Row("slowlog|len", 2, Keys.NONE, c -> c.reply().integer(slowLog.size()), ADMIN),
        new Row("slowlog|reset", 2, Keys.NONE, this::forgetSlowCommands, ADMIN),
        Help.command(
            "slowlog",
            "GET [<count>] -- Return the newest entries: 10 unless told, or all for -1.",
            "LEN -- Return the number of entries.",
            "RESET -- Empty the log."),
        new Row("latency|histogram", -2, Keys.NONE, this::histograms, ADMIN, NOSCRIPT),
        new Row("latency|latest", 2, Keys.NONE, c -> c.reply().array(0), ADMIN, NOSCRIPT),
        new Row("latency|history", 3, Keys.NONE, c -> c.reply().array(0), ADMIN, NOSCRIPT),
        new Row("latency|reset", -2, Keys.NONE, c -> c.reply().integer(0), ADMIN, NOSCRIPT),
        Help.command(
            "latency",
            "HISTOGRAM [<command> ...] -- Return how many calls took up to 1, 2, 4... microseconds.",
            "HISTORY <event> -- Return nothing, as Redis does with its latency monitor off.",
            "LATEST -- The same.",
            "RESET [<event> ...] -- Return 0, for the same reason."));
  }

  private void addTo(Parameters parameters) {
    parameters.add(
        Parameter.integer(
            ClusterSetting.SLOWLOG_LOG_SLOWER_THAN.toString(),
            -1,
            Long.MAX_VALUE,
            () -> slowLog.thresholdMicros,
            micros -> slowLog.thresholdMicros = micros));
    parameters.add(
        Parameter.integer(
                ClusterSetting.SLOWLOG_MAX_LEN.toString(),
                0,
                ClusterSetting.LONGEST_SLOWLOG,
                slowLog::capacity,
                slowLog::setCapacity)
            .cappedAt(ClusterSetting.LONGEST_SLOWLOG));
    AclLog aclLog = statistics.aclLog();
    parameters.add(
        Parameter.integer(
                "acllog-max-len", 0, AclLog.LONGEST, aclLog::capacity, aclLog::setCapacity)
            .cappedAt(AclLog.LONGEST));
  }

  private void addTo(InfoSections info) {
    info.onReset(statistics::reset);
    info.count("slowlog_commands_count", slowLog::recorded);
    info.add("Stats", out -> out.put("instantaneous_ops_per_sec", statistics.commandsPerSecond()));
    info.add(
        "Commandstats",
        out -> statistics.commands().forEach((name, of) -> out.put("cmdstat_" + name, line(of))));
    info.add(
        "Errorstats",
        out ->
            statistics.errors().forEach((code, n) -> out.put("errorstat_" + code, "count=" + n)));
  }

  private static String line(CommandFigures figures) {
    return String.format(
        Locale.ROOT,
        "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
        figures.calls(),
        figures.nanos() / 1000,
        figures.nanos() / 1e3 / Math.max(1, figures.calls()),
        figures.rejected(),
        figures.failed());
  }

  private void monitor(Call call) {
    statistics.monitors().add(call.session());
    call.reply().ok();
  }

  private void slowCommands(Call call) {
    Args args = call.args();
    if (args.count() > 3) {
      throw CommandException.subcommandSyntax(args);
    }
    long count = args.count() == 2 ? USUAL_ENTRIES : args.isInteger(2) ? args.integer(2) : -2;
    if (count < -1) {
      throw CommandException.error("count should be greater than or equal to -1");
    }
    List<SlowLog.Entry> entries = slowLog.newest(count == -1 ? Long.MAX_VALUE : count);
    Reply reply = call.reply();
    reply.array(entries.size());
    for (SlowLog.Entry entry : entries) {
      reply.array(6);
      reply.integer(entry.id());
      reply.integer(entry.epochSecond());
      reply.integer(entry.micros());
      reply.array(entry.words().size());
      entry.words().forEach(reply::bulk);
      reply.bulk(entry.client());
      reply.bulk(entry.name());
    }
  }

  private void forgetSlowCommands(Call call) {
    slowLog.clear();
    call.reply().ok();
  }

  private void histograms(Call call) {
    Set<String> wanted = new HashSet<>();
    for (int i = 2; i < call.args().count(); i++) {
      wanted.add(call.args().excerpt(i).toLowerCase(Locale.ROOT));
    }
    Map<String, CommandFigures> found = statistics.commands();
    found.values().removeIf(figures -> figures.calls() == 0);
    if (!wanted.isEmpty()) {
      found.keySet().removeIf(n -> !wanted.contains(n) && !wanted.contains(n.split("\\|", 2)[0]));
    }
    call.reply().map(found.size());
    found.forEach(
        (name, figures) -> {
          call.reply().bulk(name);
          histogram(figures, call.reply());
        });
  }

  /** Counts are cumulative, and a bucket that adds nothing is left out. */
  private static void histogram(CommandFigures figures, Reply reply) {
    int filled = 0;
    long all = 0;
    for (int bucket = 0; bucket < CommandFigures.BUCKETS; bucket++) {
      filled += figures.runsIn(bucket) > 0 ? 1 : 0;
      all += figures.runsIn(bucket);
    }
    reply.map(2);
    reply.bulk("calls");
    reply.integer(all);
    reply.bulk("histogram_usec");
    reply.map(filled);
    long soFar = 0;
    for (int bucket = 0; bucket < CommandFigures.BUCKETS; bucket++) {
      if (figures.runsIn(bucket) > 0) {
        soFar += figures.runsIn(bucket);
        reply.integer(1L << bucket);
        reply.integer(soFar);
      }
    }
  }
}
