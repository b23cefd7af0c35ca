package io.holdfast.ops.server;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.spi.ContextAwareBase;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs to standard error, a line per record, with libraries kept quiet. Logback finds this class as
 * a service, which starts faster than reading XML; {@code -Dlogback.configurationFile} replaces it.
 */
public final class Logging extends ContextAwareBase implements Configurator {
  private static final String PATTERN =
      "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %logger{0}: %replace(%msg){'\\p{Cc}', '?'}%n";

  /** The levels, and after them the other names that Valkey's {@code loglevel} takes. */
  enum Detail {
    ERROR,
    WARN,
    INFO,
    DEBUG,
    NOTHING,
    WARNING,
    NOTICE,
    VERBOSE;

    Level level() {
      return switch (this) {
        case NOTHING -> Level.OFF;
        case ERROR -> Level.ERROR;
        case WARN, WARNING -> Level.WARN;
        case INFO, NOTICE, VERBOSE -> Level.INFO;
        case DEBUG -> Level.DEBUG;
      };
    }
  }

  @Override
  public ExecutionStatus configure(LoggerContext context) {
    if (System.getProperty("logback.configurationFile") != null) {
      return ExecutionStatus.INVOKE_NEXT_IF_ANY;
    }
    var encoder = new PatternLayoutEncoder();
    encoder.setContext(context);
    encoder.setPattern(PATTERN);
    encoder.start();
    var appender = new ConsoleAppender<ILoggingEvent>();
    appender.setContext(context);
    appender.setTarget("System.err");
    appender.setEncoder(encoder);
    appender.start();
    context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
    context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.WARN);
    // Ratis warns of every message that a dead peer misses; the sentinel says that once.
    context.getLogger("org.apache.ratis").setLevel(Level.ERROR);
    // It prints a stack trace for a failed start, whose cause the sentinel gives in a line.
    context.getLogger("org.apache.ratis.util.LifeCycle").setLevel(Level.OFF);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  static void show(Detail detail) {
    var context = (LoggerContext) LoggerFactory.getILoggerFactory();
    context.getLogger("io.holdfast").setLevel(detail.level());
    if (detail == Detail.DEBUG) {
      context.getLogger("org.apache.ratis").setLevel(Level.INFO);
    } else if (detail == Detail.NOTHING) {
      context.getLogger("org.apache.ratis").setLevel(Level.OFF);
      context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.OFF);
    }
  }
}
