package io.holdfast.ops.load;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.load.Destination.Master;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Applies each batch to every shard exactly once, by {@code HF.IMPORT}, which replaces the shard's
 * mark in the same log record and only if the mark is the expected one.
 *
 * <p>After any trouble it reads the map and then the marks, and sends what they show to be missing.
 * The order matters: if the map shows a slot on a new shard, the old one can apply nothing more to
 * it, so the old one's mark is final for that slot.
 */
final class MarkedSink implements Sink {
  private final Destination destination;
  private final String name;

  /** By shard: the number of the last batch that it acknowledged. */
  private final Map<String, Long> acknowledged = new HashMap<>();

  private final List<Link> links = new ArrayList<>();
  private Progress progress;

  private static final class Link {
    final Master master;
    final ServerConnection server;
    String mark = "";

    Link(Master master, ServerConnection server) {
      this.master = master;
      this.server = server;
    }
  }

  MarkedSink(Destination destination, String name, Progress progress) {
    this.destination = destination;
    this.name = name;
    this.progress = progress;
  }

  @Override
  public void apply(Batch batch) throws InterruptedException {
    boolean even = progress.groups().size() == 1;
    progress = progress.inBatch(progress.batch() + (even ? 1 : 0));
    destination.patiently(
        () -> {
          try {
            if (links.isEmpty()) {
              connect();
            }
            do {
              sendRound(batch);
            } while (progress.least().offset() < batch.end().offset());
            return true;
          } catch (RuntimeException e) {
            close();
            throw e;
          }
        });
  }

  private void connect() throws InterruptedException {
    for (Master master : destination.masters()) {
      links.add(new Link(master, destination.open(master.address())));
    }
    for (Link link : links) {
      link.mark = Marks.read(link.server).getOrDefault(name, "");
      if (link.mark.startsWith(Marks.FAILED)) {
        throw stopped(link.mark.substring(Marks.FAILED.length()));
      }
      long reached = -1;
      if (!link.mark.isEmpty()) {
        Progress found = Marks.parse(link.mark);
        reached = found.batch();
        progress = progress.merge(found);
      }
      if (reached < acknowledged.getOrDefault(link.master.shard(), -1L)) {
        throw new Failure(
            "the copy is incomplete: shard %s was flushed or has lost writes, or another import has taken over"
                .formatted(link.master.shard()));
      }
    }
  }

  /** Sends every shard one group of its slots, and then awaits them all. */
  private void sendRound(Batch batch) {
    Map<Link, Progress> sent = new LinkedHashMap<>();
    for (Link link : links) {
      Progress.Group due = due(link.master, batch);
      Progress after = progress.advance(due.slots(), batch.end());
      BitSet slots = SlotRange.toBits(due.slots());
      List<Object> words =
          new ArrayList<>(
              List.of(
                  "HF.IMPORT", name, link.mark, text(after), batch.time(), slots.toByteArray()));
      if (!slots.isEmpty()) {
        for (Batch.Part part : batch.select(slots, due.cursor().offset())) {
          words.add(part.database());
          words.add(part.commands());
        }
      }
      link.server.send(words.toArray());
      sent.put(link, after);
    }
    sent.forEach(
        (link, after) -> {
          if (link.server.read() instanceof Resp.Err error) {
            throw refusal(link.master, error);
          }
          link.mark = text(after);
          acknowledged.put(link.master.shard(), after.batch());
          progress = progress.merge(after);
        });
  }

  /** Slots of this shard that lack some of the batch, if there are any. */
  private Progress.Group due(Master master, Batch batch) {
    for (Progress.Group group : progress.groups()) {
      List<SlotRange> elsewhere = SlotRange.minus(group.slots(), master.slots());
      List<SlotRange> here = SlotRange.minus(group.slots(), elsewhere);
      if (!here.isEmpty() && group.cursor().offset() < batch.end().offset()) {
        return new Progress.Group(here, group.cursor());
      }
    }
    return new Progress.Group(List.of(), batch.end());
  }

  private static RuntimeException refusal(Master master, Resp.Err error) {
    if (Destination.isPassing(error.code())) {
      return new UncheckedIOException(master.address() + ": " + error.message(), new IOException());
    }
    return stopped(error.message().replaceFirst("^STOPPED ", ""));
  }

  private static String text(Progress progress) {
    return Json.text(progress);
  }

  private static Failure stopped(String why) {
    return new Failure("the copy is incomplete: " + why);
  }

  @Override
  public void close() {
    links.forEach(link -> link.server.close());
    links.clear();
  }
}
