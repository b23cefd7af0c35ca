package io.holdfast.node.commands;

import io.holdfast.node.exec.Call;
import io.holdfast.node.session.Session;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leaves a trace of the commands that remove every key, so that they are not taken for a loss. */
public final class Erasures {
  private static final Logger LOG = LoggerFactory.getLogger(Erasures.class);

  private Erasures() {}

  public static void log(Call call, String what) {
    if (!call.isReplay()) {
      Session session = call.session();
      LOG.info(
          "{} was sent by user {} from {}{}",
          what,
          session.login.userName(),
          session.link.remoteAddress(),
          session.info.name.isEmpty() ? "" : ", a client named " + session.info.name);
    }
  }
}
