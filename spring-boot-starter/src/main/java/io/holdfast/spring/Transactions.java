package io.holdfast.spring;

import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Spring's transactions, which an application need not have on its class path. */
final class Transactions {
  private static final boolean PRESENT =
      ClassUtils.isPresent(
          "org.springframework.transaction.support.TransactionSynchronizationManager",
          Transactions.class.getClassLoader());

  private Transactions() {}

  /** Runs the task when this thread's transaction commits or rolls back, if it is in one. */
  static void whenCurrentEnds(Runnable task) {
    if (PRESENT) {
      AtEnd.register(task);
    }
  }

  private record AtEnd(Runnable task) implements TransactionSynchronization {
    static void register(Runnable task) {
      if (TransactionSynchronizationManager.isSynchronizationActive()) {
        TransactionSynchronizationManager.registerSynchronization(new AtEnd(task));
      }
    }

    @Override
    public void afterCompletion(int status) {
      task.run();
    }
  }
}
