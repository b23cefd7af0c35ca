package io.holdfast.node.exec;

import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Turns events on keys into messages for subscribers. */
public interface Notifier {
  /** Returns how to deliver the event once its log offset is known, or null if nobody asked. */
  @Nullable LongConsumer prepare(Notice kind, String event, int db, long key, int length);
}
