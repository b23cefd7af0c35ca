package io.holdfast.ops.load;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.BitSet;

/** Pipelines commands to one Redis or Valkey. It keeps no mark, so a lost link ends the load. */
final class PlainSink implements Sink {
  private final Address address;
  private final Socket socket;
  private final ServerConnection server;
  private final BitSet everySlot = new BitSet();

  PlainSink(Destination destination, Address address) {
    this.address = address;
    socket = destination.socket();
    server = destination.open(socket, address);
    everySlot.set(0, Slots.COUNT);
  }

  @Override
  public void apply(Batch batch) {
    for (Batch.Part part : batch.select(everySlot, Long.MIN_VALUE)) {
      check(server.tryCall("SELECT", part.database()));
      try {
        socket.getOutputStream().write(part.commands());
      } catch (IOException e) {
        throw new UncheckedIOException(address + ": " + e.getMessage(), e);
      }
      for (int i = 0; i < part.count(); i++) {
        check(server.read());
      }
    }
  }

  private void check(Resp reply) {
    if (reply instanceof Resp.Err(String why)) {
      throw new Failure("the copy is incomplete: " + address + " answered " + why);
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
