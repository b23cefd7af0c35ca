package io.holdfast.sentinel.control;

import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.link.LinkRequest;
import io.holdfast.sentinel.core.Request;
import io.holdfast.sentinel.group.Outcome;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Carries out the {@code CONFIG SET} or {@code ACL SETUSER} of a node's client. */
public record SettingsHandler(ControlLoop control) {
  public void take(LinkRequest request) {
    if (refusedForWantOfALeader(request)) {
      return;
    }
    carryOut(
        request,
        request.opening(ClusterSetting.Order.class).settings().entrySet().stream()
            .map(set -> new Request.Configure(set.getKey(), set.getValue())));
  }

  public void takeUser(LinkRequest request) {
    Accounts.Order order = request.opening(Accounts.Order.class);
    if (order.onlyReads() || !refusedForWantOfALeader(request)) {
      carryOut(request, Stream.of(new Request.SetUser(order)));
    }
  }

  /** Refuses at once, since another sentinel may have one. The node asks again if none has. */
  private boolean refusedForWantOfALeader(LinkRequest request) {
    String waiting = control.view().roster().current().waiting();
    if (waiting != null) {
      request.refuse(waiting);
    }
    return waiting != null;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A node that hears nothing asks the next sentinel.
  private void carryOut(LinkRequest request, Stream<Request> requests) {
    List<CompletableFuture<Outcome>> outcomes = requests.map(control::request).toList();
    CompletableFuture.allOf(outcomes.toArray(CompletableFuture<?>[]::new))
        .thenRun(() -> answer(request, outcomes));
  }

  private void answer(LinkRequest request, List<CompletableFuture<Outcome>> outcomes) {
    ClusterMap map = control.view().state().map();
    outcomes.stream()
        .map(outcome -> outcome.join().error())
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresentOrElse(
            request::refuse,
            () -> request.reply(new ClusterSetting.Receipt(map.version(), map.settings())));
  }
}
