package io.holdfast.node.forward;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.session.Session;
import org.jspecify.annotations.Nullable;

/** What a transaction's commands need, besides their keys. */
final class QueueSurvey {
  boolean usesStore;
  boolean needsEveryShard;

  /** A command that acts on its connection, and on a shared link would act on other clients. */
  @Nullable Command needsConnection;

  private QueueSurvey() {}

  static QueueSurvey of(Session.Transaction queue) {
    QueueSurvey survey = new QueueSurvey();
    queue.forEach((command, _) -> survey.add(command));
    return survey;
  }

  private void add(Command command) {
    usesStore |= command.usesStore();
    needsEveryShard |= command.is(Flag.EVERY_SHARD);
    boolean actsOnConnection =
        command.is(Flag.NOSCRIPT) && (!command.usesStore() || command.is(Flag.PUBSUB));
    if (command.is(Flag.CHANGES_CONNECTION) || (actsOnConnection && !command.is(Flag.UNWATCHES))) {
      needsConnection = command;
    }
  }
}
