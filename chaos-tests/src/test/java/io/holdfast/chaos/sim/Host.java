package io.holdfast.chaos.sim;

import io.holdfast.node.cluster.NodeMachine;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Message;

/** A machine with a clock of its own, which runs one process at a time. */
abstract class Host {
  final Cluster cluster;
  final Timeline time;
  final Address address;
  Lane control;
  Lane data;

  /** What this host's site adds to the way to any other. */
  double remoteMillis;

  private final double clockRate;
  private long clockOffset;
  private long wallClockStep;
  private boolean alive;
  private boolean frozen;

  Host(Cluster cluster, String name) {
    this.cluster = cluster;
    time = cluster.time;
    address = new Address(name, 1);
    clockRate = 0.99 + time.below(21) / 1000.0;
    clockOffset = time.between(0, 2e9) - Timeline.millis(1e9);
    cluster.network.attach(this);
  }

  abstract void boot();

  abstract void died();

  abstract void tick();

  abstract void receive(Message message);

  abstract void refused(Address by);

  long clock() {
    return clockOffset + (long) (time.now() * clockRate);
  }

  long wallClockMillis() {
    return 1_800_000_000_000L + (time.now() + wallClockStep) / 1_000_000;
  }

  /** The simulated time until this host's clock shows {@code reading}. */
  long until(long reading) {
    return (long) ((reading - clock()) / clockRate) + 2;
  }

  void stepWallClock(long step) {
    wallClockStep += step;
  }

  /** What a faulty hypervisor does. Leases mean nothing after it; writes must stay safe. */
  void stepMonotonicClock(long step) {
    time.note(this, "its monotonic clock jumps");
    clockOffset += step;
  }

  boolean alive() {
    return alive;
  }

  boolean running() {
    return alive && !frozen;
  }

  void start() {
    if (!alive) {
      time.note(this, "starts");
      alive = true;
      control = new Lane(time);
      data = new Lane(time);
      boot();
      scheduleTick(control, time.between(0, 50));
    }
  }

  void kill() {
    if (alive) {
      time.note(this, "dies");
      alive = false;
      frozen = false;
      control.end();
      data.end();
      died();
    }
  }

  void restart() {
    kill();
    start();
  }

  void freeze() {
    if (running()) {
      time.note(this, "freezes");
      frozen = true;
      control.hold();
      data.hold();
    }
  }

  void thaw() {
    if (frozen) {
      time.note(this, "thaws");
      frozen = false;
      control.release();
      data.release();
    }
  }

  /** Holds one thread for a while, as a starved CPU or a long job does. */
  void stall(Lane lane, long duration) {
    lane.hold();
    time.after(duration, lane::release);
  }

  private void scheduleTick(Lane lane, long delay) {
    time.after(
        delay,
        () ->
            lane.runPromptly(
                () -> {
                  scheduleTick(lane, NodeMachine.TICK.toNanos());
                  tick();
                }));
  }

  @Override
  public String toString() {
    return address.host();
  }
}
