package io.holdfast.ops.web;

import io.holdfast.ops.admin.EventLine;
import io.holdfast.ops.admin.Health;
import io.holdfast.ops.admin.NodeState;
import io.holdfast.ops.admin.Verdict;
import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.NodeFigures;
import io.holdfast.protocol.cluster.NodeFigures.SizeClass;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.core.ShardView;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The dashboard's files, and the JSON that its script asks for twice a second. */
record Dashboard(
    Supplier<Status> statuses,
    Supplier<Map<String, NodeFigures>> nodeFigures,
    Supplier<List<ClusterEvent>> events) {
  private static final int MOST_EVENTS = 200;
  private static final String SCRIPT = "text/javascript; charset=utf-8";

  /**
   * All that the page shows.
   *
   * @param states by node id
   * @param figures by node id, without their slabs
   * @param slabs added up over the masters
   */
  record Scene(
      String self,
      long timeMillis,
      Ruling verdict,
      Map<String, NodeState> states,
      List<Health.Finding> findings,
      List<Status.Voter> sentinels,
      List<ShardView> shards,
      Map<String, NodeFigures> figures,
      List<SizeClass> slabs,
      long lastEvent,
      List<Story> events) {}

  /** The verdict with its words and its colour. */
  record Ruling(Verdict name, String text, Style style) {}

  /** An event in the words and the colour that {@code holdfast events} gives it. */
  record Story(long number, long timeMillis, String name, String text, String colour) {}

  Optional<Page> page(String path, Map<String, List<String>> query) {
    return Optional.ofNullable(
        switch (path) {
          case "/" -> file("/index.html", "text/html; charset=utf-8");
          case "/dashboard.css" -> file(path, "text/css; charset=utf-8");
          case "/dashboard.js", "/charts.js", "/dom.js", "/panels.js" -> file(path, SCRIPT);
          case "/icon.svg" -> file(path, "image/svg+xml");
          case "/api/scene" -> scene(query.getOrDefault("since", List.of("0")).getFirst());
          default -> null;
        });
  }

  private Page scene(String since) {
    if (!since.matches("\\d{1,18}")) {
      return Page.line(HttpResponseStatus.BAD_REQUEST, "since must be an event's number");
    }
    Status status = statuses.get();
    Map<String, NodeFigures> figures = new HashMap<>(nodeFigures.get());
    List<SizeClass> slabs = slabsOfMasters(status, figures);
    figures.replaceAll((_, whole) -> whole.withoutSlabs());
    long after = Math.max(Long.parseLong(since), status.lastEvent() - MOST_EVENTS);
    List<Story> stories =
        events.get().stream()
            .filter(event -> event.number() > after && event.number() <= status.lastEvent())
            .map(Dashboard::story)
            .toList();
    Health health = new Health(status);
    Verdict verdict = health.verdict();
    Scene scene =
        new Scene(
            status.self().toString(),
            System.currentTimeMillis(),
            new Ruling(verdict, verdict.sentence(), verdict.style()),
            states(status),
            health.findings(),
            status.sentinels().stream()
                .sorted(Comparator.comparing(voter -> voter.address().toString()))
                .toList(),
            status.shards(),
            figures,
            slabs,
            status.lastEvent(),
            stories);
    return Page.of("application/json", Json.bytes(scene));
  }

  private static Map<String, NodeState> states(Status status) {
    Map<String, NodeState> states = new HashMap<>();
    for (ShardView view : status.shards()) {
      view.nodes().forEach(node -> states.put(node.info().id(), NodeState.of(view.shard(), node)));
    }
    return states;
  }

  private static List<SizeClass> slabsOfMasters(Status status, Map<String, NodeFigures> figures) {
    SortedMap<Integer, SizeClass> sum = new TreeMap<>();
    for (Shard shard : status.map().shards().values()) {
      NodeFigures master = figures.get(shard.master().id());
      if (master != null) {
        master.slabs().forEach(slab -> sum.merge(slab.chunkBytes(), slab, SizeClass::plus));
      }
    }
    return List.copyOf(sum.values());
  }

  private static Story story(ClusterEvent event) {
    String colour = EventLine.style(event.name()).name();
    return new Story(
        event.number(), event.timeMillis(), event.name(), EventLine.sentence(event), colour);
  }

  private static Page file(String path, String type) {
    try (InputStream in = Dashboard.class.getResourceAsStream("dashboard" + path)) {
      return Page.of(type, Objects.requireNonNull(in, path).readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
