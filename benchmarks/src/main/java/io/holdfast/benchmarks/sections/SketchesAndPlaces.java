package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.measure.Traffic.VALUE_BYTES;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Race;
import io.holdfast.benchmarks.measure.Traffic;
import io.holdfast.ops.bench.Requests;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntSupplier;

/** HyperLogLogs and geo searches. */
final class SketchesAndPlaces {
  private static final int PIPELINE = 16;
  private static final int ANY = 1_000_000_000;
  private static final int ELEMENTS_PER_FILL = 100;

  /** Anywhere in one square degree, which is 111 km across. */
  private static final String PLACE = "{n}e-9 {n}e-9";

  private final Bench bench;
  private final Race race;

  private SketchesAndPlaces(Bench bench, Race race) {
    this.bench = bench;
    this.race = race;
  }

  static void addRows(Bench bench, Race race) throws IOException, InterruptedException {
    SketchesAndPlaces rows = new SketchesAndPlaces(bench, race);
    rows.sketches();
    rows.places();
  }

  private void sketches() throws IOException, InterruptedException {
    int keys = bench.scaled(200);
    givenSketches("few", keys, 500, 500);
    race.row("PFADD, to 500", traffic("PFADD few:{n} {n}", keys, 500));
    givenSketches("many", keys, 20_000, ANY);
    race.row("PFADD, to 20,000 and more", traffic("PFADD many:{n} {n}", keys, ANY));
    race.row("PFCOUNT", traffic("PFCOUNT many:{n}", keys).aimingAt(1));
    race.row("PFCOUNT of 3", traffic("PFCOUNT" + " many:{n}".repeat(3), keys).aimingAt(1));
    race.row(
        "PFMERGE of 3", traffic("PFMERGE union:{n}" + " many:{n}".repeat(3), keys).aimingAt(1));
  }

  private void places() throws IOException, InterruptedException {
    int places = bench.scaled(100_000);
    String add = "GEOADD places " + PLACE + " place:{n}";
    race.given(server -> server.fill(requests(add, ANY, ANY, places), 3 * places));
    race.row("GEOADD", traffic(add, ANY, ANY, places));
    String search = "GEOSEARCH places FROMLONLAT " + PLACE;
    race.row(
        "GEOSEARCH, about 25 in a circle", traffic(search + " BYRADIUS 1 km", ANY).withMisses());
    race.row(
        "GEOSEARCH, the nearest 10 of 200 in a box",
        traffic(search + " BYBOX 5 5 km COUNT 10 WITHDIST WITHCOORD", ANY).withMisses());
  }

  /** Adds about this many elements to each key, drawn from below {@code range}. */
  private void givenSketches(String name, int keys, int elements, int range) {
    int[] ranges = new int[1 + ELEMENTS_PER_FILL];
    Arrays.fill(ranges, range);
    ranges[0] = keys;
    String add = "PFADD " + name + ":{n}" + " {n}".repeat(ELEMENTS_PER_FILL);
    race.given(server -> server.fill(requests(add, ranges), keys * elements / ELEMENTS_PER_FILL));
  }

  private static Traffic traffic(String command, int... ranges) {
    return Traffic.of(requests(command, ranges), PIPELINE);
  }

  /** Each number in the command is drawn from below the next of these ranges, round and round. */
  private static Requests requests(String command, int... ranges) {
    IntSupplier[] draws =
        Arrays.stream(ranges).mapToObj(Requests::below).toArray(IntSupplier[]::new);
    IntSupplier turns = Requests.from(0);
    return Requests.of(
        () -> draws[Math.floorMod(turns.getAsInt(), draws.length)].getAsInt(),
        VALUE_BYTES,
        command);
  }
}
