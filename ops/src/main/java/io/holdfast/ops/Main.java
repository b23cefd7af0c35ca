package io.holdfast.ops;

import io.holdfast.client.ServerException;
import io.holdfast.ops.admin.DismissVerb;
import io.holdfast.ops.admin.DrainVerb;
import io.holdfast.ops.admin.DrillVerb;
import io.holdfast.ops.admin.EventsVerb;
import io.holdfast.ops.admin.FailoverVerb;
import io.holdfast.ops.admin.ForgetVerb;
import io.holdfast.ops.admin.RebalanceVerb;
import io.holdfast.ops.admin.RecoverVerb;
import io.holdfast.ops.admin.SetVerb;
import io.holdfast.ops.admin.StatusVerb;
import io.holdfast.ops.admin.VerifyVerb;
import io.holdfast.ops.backup.BackupVerb;
import io.holdfast.ops.backup.RestoreVerb;
import io.holdfast.ops.bench.BenchVerb;
import io.holdfast.ops.config.Settings;
import io.holdfast.ops.config.Values;
import io.holdfast.ops.dev.DevVerb;
import io.holdfast.ops.export.ExportVerb;
import io.holdfast.ops.importer.ImportVerb;
import io.holdfast.ops.server.NodeVerb;
import io.holdfast.ops.server.ProxyVerb;
import io.holdfast.ops.server.SentinelVerb;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Misuse;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.ops.terminal.Verb;
import io.holdfast.ops.top.TopVerb;
import io.holdfast.protocol.resp.RespException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.Security;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The {@code holdfast} command. To add a verb, write a {@link Verb} and list it here. */
@Command(
    name = "holdfast",
    description = "A replicated cache cluster that loses no acknowledged write.",
    synopsisSubcommandLabel = "VERB",
    commandListHeading = "%nVerbs:%n",
    optionListHeading = "%n",
    scope = ScopeType.INHERIT,
    abbreviateSynopsis = true,
    sortOptions = false,
    showDefaultValues = true,
    usageHelpWidth = 100,
    subcommands = {
      DevVerb.class,
      NodeVerb.class,
      SentinelVerb.class,
      ProxyVerb.class,
      StatusVerb.class,
      TopVerb.class,
      EventsVerb.class,
      FailoverVerb.class,
      RebalanceVerb.class,
      DrainVerb.class,
      DrillVerb.class,
      VerifyVerb.class,
      SetVerb.class,
      ForgetVerb.class,
      DismissVerb.class,
      RecoverVerb.class,
      BackupVerb.class,
      RestoreVerb.class,
      BenchVerb.class,
      ImportVerb.class,
      ExportVerb.class
    })
public final class Main {
  static final int DONE = 0;
  static final int FAILED = 1;
  static final int MISUSED = 2;

  // Picocli fills these, and the parse result is where they are read.
  @Option(
      names = "--config",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "YAML file of settings. Flags beat HOLDFAST_* variables, which beat the file.")
  @Nullable Path config;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  @Option(
      names = "--completion",
      help = true,
      description = "Print a bash or zsh completion script.")
  boolean completion;

  private Main() {}

  public static void main(String[] args) throws InterruptedException {
    // After a bug, too, the process must end, whatever threads a half-started server has left.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, bug) -> {
              thread.getThreadGroup().uncaughtException(thread, bug);
              System.exit(FAILED);
            });
    // A pod's name may resolve a moment after it was asked for. No flag beats the JDK's own 10 s.
    Security.setProperty("networkaddress.cache.negative.ttl", "1");
    System.exit(run(Terminal.system(System.getenv()), System.getenv(), args));
  }

  /** Runs a command line, and returns its exit status. */
  public static int run(Terminal terminal, Map<String, String> environment, String... args)
      throws InterruptedException {
    ParseResult verb;
    try {
      ParseResult parsed = commandLine().parseArgs(args);
      if (answersItself(parsed, terminal)) {
        return DONE;
      }
      verb = parsed.subcommand();
      Settings.fill(verb, environment, terminal);
    } catch (ParameterException e) {
      terminal.remark(UsageErrors.explain(e));
      return MISUSED;
    } catch (Failure e) {
      terminal.remark(String.valueOf(e.getMessage()));
      return MISUSED;
    }
    return run((Verb) verb.commandSpec().userObject(), terminal, environment);
  }

  private static int run(Verb verb, Terminal terminal, Map<String, String> environment)
      throws InterruptedException {
    try {
      return verb.run(terminal, environment) ? DONE : FAILED;
    } catch (Misuse e) {
      terminal.remark(String.valueOf(e.getMessage()));
      return MISUSED;
    } catch (Failure | IllegalArgumentException | RespException e) {
      terminal.remark(String.valueOf(e.getMessage()));
    } catch (ServerException e) {
      terminal.remark(String.valueOf(e.getMessage()).replaceFirst("^ERR ", ""));
    } catch (IOException e) {
      terminal.remark(Text.reason(e));
    } catch (UncheckedIOException e) {
      terminal.remark(String.valueOf(e.getMessage()));
    }
    return FAILED;
  }

  static CommandLine commandLine() {
    var command = new CommandLine(new Main());
    Values.register(command);
    return command.setExpandAtFiles(false).setOverwrittenOptionsAllowed(true);
  }

  private static boolean answersItself(ParseResult parsed, Terminal terminal) {
    CommandLine asked = parsed.asCommandLineList().getLast();
    if (parsed.isVersionHelpRequested()) {
      String version = Main.class.getPackage().getImplementationVersion();
      terminal.print("holdfast " + Objects.requireNonNullElse(version, "(unpackaged)"));
    } else if (parsed.hasMatchedOption("--completion")) {
      terminal.print(AutoComplete.bash("holdfast", parsed.commandSpec().commandLine()));
    } else if (!parsed.hasSubcommand()
        || parsed.isUsageHelpRequested()
        || asked.isUsageHelpRequested()) {
      asked.usage(terminal.out());
    } else {
      return false;
    }
    return true;
  }
}
