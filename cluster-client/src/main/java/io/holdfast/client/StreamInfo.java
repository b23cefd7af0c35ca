package io.holdfast.client;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state of a stream.
 *
 * @param length how many entries it has
 * @param entriesAdded how many it has ever had
 * @param firstId the id of its oldest entry, or {@code 0-0}
 * @param lastId the id that it gave out last
 * @param maxDeletedId the highest id that was deleted, or {@code 0-0}
 * @param groups how many consumer groups it has
 */
public record StreamInfo(
    long length,
    long entriesAdded,
    String firstId,
    String lastId,
    String maxDeletedId,
    long groups) {
  /**
   * A consumer group.
   *
   * @param name its name
   * @param consumers how many consumers it has
   * @param pending how many entries await acknowledgement
   * @param lastDeliveredId the id that it reads on after
   * @param lag how many entries it has yet to read, or null if deletions hide that
   */
  public record Group(
      String name, long consumers, long pending, String lastDeliveredId, @Nullable Long lag) {}

  /**
   * A consumer in a group.
   *
   * @param name its name
   * @param pending how many of its entries await acknowledgement
   * @param idle the time since it last asked for any
   */
  public record Member(String name, long pending, Duration idle) {}

  /**
   * All that a group has not acknowledged.
   *
   * @param count how many entries that is
   * @param firstId the lowest id among them, or null
   * @param lastId the highest, or null
   * @param byConsumer how many each consumer has
   */
  public record Backlog(
      long count,
      @Nullable String firstId,
      @Nullable String lastId,
      Map<String, Long> byConsumer) {}

  /**
   * An entry that awaits acknowledgement.
   *
   * @param id its id
   * @param consumer who has it
   * @param idle the time since its last delivery
   * @param deliveries how often it has been delivered
   */
  public record Pending(String id, String consumer, Duration idle, long deliveries) {}
}
