package io.holdfast.benchmarks.measure;

import io.holdfast.benchmarks.peers.Product;
import io.holdfast.benchmarks.peers.Rig;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Table;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What one section works with: the settings, a rig for its servers, and the tables it fills. */
public final class Bench {
  private final Settings settings;
  private final Rig rig = new Rig();
  private final List<Table> tables = new ArrayList<>();
  private final List<String> markdown = new ArrayList<>();

  public Bench(Settings settings) {
    this.settings = settings;
  }

  public Rig rig() {
    return rig;
  }

  public boolean wants(String row) {
    return settings.rows().matcher(row).find();
  }

  public boolean wantsPeers() {
    return !settings.alone();
  }

  public int scaled(int count) {
    return (int) Math.max(1, count * settings.scale());
  }

  public Duration scaled(Duration time) {
    return Duration.ofMillis(Math.max(round().toMillis(), scaled((int) time.toMillis())));
  }

  public Duration round() {
    return settings.round();
  }

  /** Holdfast and then these peers, unless it is to run alone. */
  public List<Product> products(Product... peers) {
    return Stream.concat(Stream.of(Product.HOLDFAST), Stream.of(peers).filter(_ -> wantsPeers()))
        .toList();
  }

  /** The same as the columns of a table. */
  public List<String> titles(Product... peers) {
    return products(peers).stream().map(Product::title).toList();
  }

  /** Starts Holdfast and these peers, each standing alone with room for everything. */
  public List<Server> start(Product... peers) throws IOException, InterruptedException {
    return rig.start(products(peers), Rig.AMPLE);
  }

  /** Adds a table, whose rows are printed as they come. */
  public Table table(String heading, Table.Better better, List<String> columns) {
    tables.add(new Table(heading, better, columns, IO::println));
    return tables.getLast();
  }

  /** Adds figures that are not a {@link Table}. */
  public void add(String text) {
    IO.println("\n" + text);
    markdown.add(text);
  }

  public List<Table> tables() {
    return List.copyOf(tables);
  }

  public List<String> markdown() {
    return List.copyOf(markdown);
  }
}
