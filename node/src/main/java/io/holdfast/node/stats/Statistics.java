package io.holdfast.node.stats;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandTable;
import io.holdfast.node.command.Family;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * The sum of every thread's {@link ThreadStats}, and what the threads share. Any thread may use it.
 */
public final class Statistics {
  /** A script can invent error codes. Beyond these limits they count as {@code OTHER}. */
  private static final int MOST_ERROR_CODES = 128;

  private static final int LONGEST_ERROR_CODE = 32;

  private final CommandTable table;
  private final HotKeys hotKeys;
  private final List<ThreadStats> threads = new CopyOnWriteArrayList<>();
  private final SlowLog slowLog = new SlowLog();
  private final AclLog aclLog = new AclLog();
  private final Monitors monitors = new Monitors();
  private final Map<String, LongAdder> errors = new ConcurrentHashMap<>();
  private final Rate commandRate = new Rate();
  private final Map<Rate, LongSupplier> otherRates = new ConcurrentHashMap<>();
  private volatile Map<String, CommandFigures> atReset = Map.of();

  public Statistics(CommandTable table, BooleanSupplier keepsFrequencies) {
    this.table = table;
    this.hotKeys = new HotKeys(keepsFrequencies);
  }

  public HotKeys hotKeys() {
    return hotKeys;
  }

  /** Returns the counters for one more thread. */
  public ThreadStats forThread() {
    ThreadStats stats = new ThreadStats(this);
    threads.add(stats);
    return stats;
  }

  public AclLog aclLog() {
    return aclLog;
  }

  /** Counts an error reply by its first word. */
  public void countError(String text) {
    int end = 0;
    while (end < text.length() && text.charAt(end) >= 'A' && text.charAt(end) <= 'Z') {
      end++;
    }
    String code = end == 0 || end > LONGEST_ERROR_CODE ? "OTHER" : text.substring(0, end);
    boolean fits = errors.size() < MOST_ERROR_CODES || errors.containsKey(code);
    errors.computeIfAbsent(fits ? code : "OTHER", _ -> new LongAdder()).increment();
  }

  /** Each data thread calls this ten times a second. */
  public void tick(long nanos, LongSupplier commands) {
    commandRate.tick(nanos, commands);
    hotKeys.tick(nanos);
    otherRates.forEach((rate, total) -> rate.tick(nanos, total));
  }

  /** Follows another total from here on. */
  public Rate rateOf(LongSupplier total) {
    Rate rate = new Rate();
    otherRates.put(rate, total);
    return rate;
  }

  /** By name, the commands that clients have sent since the last reset. */
  public SortedMap<String, CommandFigures> commands() {
    Map<String, CommandFigures> before = atReset;
    SortedMap<String, CommandFigures> all = sinceStart();
    before.forEach((name, old) -> all.computeIfPresent(name, (_, now) -> less(now, old)));
    all.values().removeIf(figures -> figures.calls == 0 && figures.rejected == 0);
    return all;
  }

  /** By code, the error replies since the last reset. */
  public SortedMap<String, Long> errors() {
    SortedMap<String, Long> counts = new TreeMap<>();
    errors.forEach((code, count) -> counts.put(code, count.sum()));
    return counts;
  }

  public long commandsPerSecond() {
    return Math.round(commandRate.perSecond());
  }

  public void reset() {
    atReset = sinceStart();
    errors.clear();
  }

  public SlowLog slowLog() {
    return slowLog;
  }

  public Monitors monitors() {
    return monitors;
  }

  boolean wantsEveryCommand() {
    return monitors.isWatched() || slowLog.catchesQuickCommands();
  }

  private static CommandFigures less(CommandFigures now, CommandFigures old) {
    now.add(old, -1);
    return now;
  }

  private SortedMap<String, CommandFigures> sinceStart() {
    SortedMap<String, CommandFigures> all = new TreeMap<>();
    for (Family family : table.families()) {
      for (Command command : family.commands()) {
        CommandFigures sum = new CommandFigures();
        threads.forEach(thread -> thread.addTo(sum, command));
        all.put(command.name(), sum);
      }
    }
    return all;
  }
}
