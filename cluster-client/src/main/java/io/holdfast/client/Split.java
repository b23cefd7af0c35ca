package io.holdfast.client;

import io.holdfast.protocol.Slots;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Runs a command such as MGET or DEL in parts that each suit one node, and joins their replies. */
final class Split {
  /** A part's command, and where its keys stood in the whole. */
  private record Part(Command command, List<Integer> positions) {}

  private Split() {}

  /** Returns the parts to start. The whole ends when they all have. */
  @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the whole.
  static List<Call<Resp>> of(Call<?> whole, Routes routes) {
    List<Part> parts = divide(whole.command, routes);
    List<Call<Resp>> calls = new ArrayList<>();
    for (Part part : parts) {
      long timeout = whole.deadline - whole.createdAt;
      Call<Resp> call = new Call<>(part.command(), reply -> reply, whole.createdAt, timeout);
      call.prefersReplica = whole.prefersReplica;
      call.awaited = whole.awaited;
      calls.add(call);
    }
    whole.expose();
    CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new))
        .whenComplete(
            (done, failure) -> {
              if (failure == null) {
                whole.answer(join(parts, calls));
              } else {
                whole.completeExceptionally(explain(whole.command, calls, failure));
              }
            });
    return calls;
  }

  private static List<Part> divide(Command command, Routes routes) {
    // A write keeps to one slot, so that it is still whole if it must be resent after a slot move.
    boolean bySlot = command.isWrite() || routes.topology().kind() == Topology.Kind.CLUSTER;
    List<byte[]> words = command.arguments();
    int stride = command.stride();
    Map<Object, Part> parts = new LinkedHashMap<>();
    for (int at = 0; at < words.size(); at += stride) {
      int slot = Slots.of(words.get(at));
      Part part =
          parts.computeIfAbsent(
              bySlot ? slot : routes.master(slot),
              key -> new Part(blankCopy(command), new ArrayList<>()));
      part.positions().add(at / stride);
      part.command().key(words.get(at));
      words.subList(at + 1, at + stride).forEach(part.command()::arg);
    }
    return List.copyOf(parts.values());
  }

  private static Command blankCopy(Command command) {
    return command.isWrite() ? Command.write(command.name()) : Command.read(command.name());
  }

  /** Counts are added up, values are put back in order, and any other reply is the same for all. */
  private static Resp join(List<Part> parts, List<Call<Resp>> calls) {
    Resp first = calls.get(0).join();
    if (first instanceof Resp.Int) {
      return new Resp.Int(calls.stream().mapToLong(call -> call.join().asLong()).sum());
    } else if (!(first instanceof Resp.Array)) {
      return first;
    }
    Resp[] values = new Resp[parts.stream().mapToInt(part -> part.positions().size()).sum()];
    for (int i = 0; i < parts.size(); i++) {
      List<Resp> items = calls.get(i).join().asList();
      for (int j = 0; j < items.size(); j++) {
        values[parts.get(i).positions().get(j)] = items.get(j);
      }
    }
    return new Resp.Array(Arrays.asList(values));
  }

  /** One part's "not applied" is not true of a write whose other parts may have been. */
  private static Throwable explain(Command command, List<Call<Resp>> calls, Throwable failure) {
    Throwable cause = unwrap(failure);
    boolean touched =
        calls.stream()
            .anyMatch(
                call ->
                    call.handle((r, e) -> e == null || e instanceof OutcomeUnknownException)
                        .join());
    return command.isWrite() && touched
        ? new OutcomeUnknownException(
            command.name() + " may have been applied to only some keys: " + cause.getMessage(),
            cause)
        : cause;
  }

  private static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }
}
