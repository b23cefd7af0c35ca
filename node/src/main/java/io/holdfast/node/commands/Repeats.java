package io.holdfast.node.commands;

import io.holdfast.node.command.Reply;

/** The replies that a negative count asks for, in which members may repeat without end. */
public final class Repeats {
  /** From this many draws for each member on, measuring the members is a small part of the work. */
  private static final int DRAWS_WORTH_MEASURING = 8;

  private Repeats() {}

  /**
   * Refuses at once a reply that would turn out too long only after seconds of writing it.
   *
   * @param writeEach writes every one of the members to the reply, once
   */
  public static void expect(Reply reply, long draws, long members, Runnable writeEach) {
    if (members == 0 || draws / members < DRAWS_WORTH_MEASURING) {
      return;
    }
    long mark = reply.mark();
    writeEach.run();
    double bytesPerDraw = (double) (reply.mark() - mark) / members;
    reply.buffer().truncate(mark);
    reply.expect((long) Math.min(bytesPerDraw * draws, Integer.MAX_VALUE));
  }
}
