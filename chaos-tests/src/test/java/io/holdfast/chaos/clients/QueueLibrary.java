package io.holdfast.chaos.clients;

import static io.holdfast.chaos.clients.Script.PEERS;
import static io.holdfast.chaos.rig.LocalCluster.CREDENTIALS;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.load.Repeater;
import io.holdfast.protocol.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/**
 * A producer and a worker of someone else's job queue.
 *
 * <p>The producer reads a job's number from each line, and answers OK once the library has accepted
 * the job. The worker prints "finished" and the number, so the record of what was done does not
 * depend on the cluster. Neither is ever restarted.
 */
public final class QueueLibrary implements AutoCloseable {
  /** How many unfinished jobs the producer keeps in the queue, for a fault to lose. */
  private static final int BACKLOG = 12;

  private static final String PYTHON = PEERS + "/queues-py/bin/python";

  private final String name;
  private final Path hold;
  private final Path log;
  private final Process worker;
  private final Script producer;
  private final Repeater feeder;
  private final Set<Integer> accepted = ConcurrentHashMap.newKeySet();
  private final AtomicInteger offered = new AtomicInteger();
  private volatile boolean feeding;
  private volatile int earlier;
  private volatile String lastRefusal = "none";

  private QueueLibrary(String interpreter, String file, Path home, List<Address> servers)
      throws IOException {
    name = file;
    hold = home.resolve(file + ".hold");
    log = home.resolve(file + ".log");
    worker =
        command(interpreter, "work", servers)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::killWorker));
    producer = new Script(command(interpreter, "produce", servers));
    feeder = new Repeater(Duration.ofMillis(100), this::topUp);
  }

  public static QueueLibrary bullMq(Path home, List<Address> sentinels) throws IOException {
    return new QueueLibrary("node", "bullmq_jobs.js", home, sentinels);
  }

  /** The retries of redis-py 7.4 go to the old master's address, without asking a sentinel. */
  public static QueueLibrary rq(Path home, Address proxy) throws IOException {
    return new QueueLibrary(PYTHON, "rq_jobs.py", home, List.of(proxy));
  }

  public static QueueLibrary celery(Path home, List<Address> sentinels) throws IOException {
    return new QueueLibrary(PYTHON, "celery_jobs.py", home, sentinels);
  }

  public static QueueLibrary sidekiq(Path home, List<Address> sentinels) throws IOException {
    return new QueueLibrary("ruby", "sidekiq_jobs.rb", home, sentinels);
  }

  /** Keeps the queue filled from here on. */
  public void feed() {
    earlier = offered.get();
    feeding = true;
  }

  /** Waits until a job from after the last {@link #feed} is finished, and many others wait. */
  public void awaitBusy() {
    patiently()
        .untilAsserted(
            () -> {
              assertThat(printed("finished")).as(this::describe).anyMatch(job -> job > earlier);
              assertThat(unfinished()).as(this::describe).hasSizeGreaterThan(BACKLOG / 2);
            });
  }

  /** Stops feeding, and waits until every job that was ever accepted is finished. */
  public void drain() {
    feeding = false;
    feeder.awaitSteps(2);
    patiently().untilAsserted(() -> assertThat(unfinished()).as(this::describe).isEmpty());
  }

  /**
   * Keeps the worker inside a job until the result is closed. Only Celery's does this: it prints
   * "holding" and a count, and waits while the file named by HOLD exists.
   */
  public AutoCloseable holdWorker() throws IOException {
    Set<Integer> holds = printed("holding");
    Files.createFile(hold);
    patiently().alias(name).until(() -> !holds.containsAll(printed("holding")));
    return () -> Files.delete(hold);
  }

  private void topUp() {
    for (int waiting = unfinished().size(); feeding && waiting < BACKLOG; waiting++) {
      int job = offered.incrementAndGet();
      try {
        producer.ask(Integer.toString(job));
        accepted.add(job);
      } catch (IllegalStateException e) {
        lastRefusal = e.getMessage(); // The job may run or not.
      }
    }
  }

  private Set<Integer> unfinished() {
    Set<Integer> jobs = new HashSet<>(accepted);
    jobs.removeAll(printed("finished"));
    return jobs;
  }

  private Set<Integer> printed(String word) {
    return Pattern.compile(word + " (\\d+)\n")
        .matcher(workerOutput())
        .results()
        .map(match -> Integer.valueOf(match.group(1)))
        .collect(toSet());
  }

  private String workerOutput() {
    try {
      return Files.readString(log, ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** RQ's runs each job in a process of its own. */
  private void killWorker() {
    List<ProcessHandle> children = worker.descendants().toList();
    worker.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
  }

  private String describe() {
    return "%s, whose worker %s; the producer's last error: %s"
        .formatted(name, worker.isAlive() ? "runs" : "has ended", lastRefusal);
  }

  private ProcessBuilder command(String interpreter, String role, List<Address> servers) {
    var builder = new ProcessBuilder(interpreter, Script.SOURCES + "/queues/" + name, role);
    Map<String, String> variables = builder.environment();
    variables.put("SERVERS", servers.stream().map(Address::toString).collect(joining(",")));
    variables.put("PASSWORD", CREDENTIALS.password());
    variables.put("HOLD", hold.toString());
    variables.put("NODE_PATH", PEERS + "/bullmq/node_modules");
    variables.put("PYTHONDONTWRITEBYTECODE", "1");
    return builder;
  }

  @Override
  public void close() {
    producer.close();
    killWorker();
    feeder.close();
  }
}
