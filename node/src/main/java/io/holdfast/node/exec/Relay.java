package io.holdfast.node.exec;

import io.holdfast.node.command.Args;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Carries published messages to the other shards. */
public interface Relay {
  /** The command that publishes on one shard alone. */
  String COMMAND = "hf.relay";

  /**
   * Takes a copy of PUBLISH's channel and message.
   *
   * @return what sends them once the log has committed up to an offset, or null if there is no need
   */
  @Nullable LongConsumer prepare(Args publish);
}
