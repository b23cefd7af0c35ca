package io.holdfast.node.commands;

import io.holdfast.node.exec.Call;
import io.holdfast.node.session.ClientDescription;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leaves a trace of the commands that remove every key, so that they are not taken for a loss. */
public final class Erasures {
  private static final Logger LOG = LoggerFactory.getLogger(Erasures.class);

  private Erasures() {}

  public static void log(Call call, String what) {
    if (!call.isReplay()) {
      LOG.info("{} was sent by client {}", what, ClientDescription.brief(call.session()));
    }
  }
}
