package io.holdfast.node.commands.geo;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Buffer;
import io.holdfast.protocol.resp.Resp;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GeoTest {
  @RegisterExtension final TestNode node = new TestNode();

  /** The larger circles hold more than a search may find without metering its memory. */
  @Test
  void aSearchOfALargeSetFindsWhatAFullScanWould() {
    ServerConnection client = node.connect();
    Random random = new Random(1);
    List<Object> words = new ArrayList<>(List.of("GEOADD", "g"));
    double[] distances = new double[20_000];
    for (int i = 0; i < distances.length; i++) {
      double longitude = (random.nextDouble(359, 361) % 360) - 180; // Astride the date line.
      double latitude = random.nextDouble(69, 71);
      words.addAll(List.of(longitude, latitude, i));
      long hash = Geohash.of(longitude, latitude);
      distances[i] =
          Sphere.QUICK.distance(179.9, 70, Geohash.longitude(hash), Geohash.latitude(hash));
    }
    client.call(words.toArray());

    for (int radius : List.of(3000, 40_000, 200_000)) {
      List<Long> nearest =
          IntStream.range(0, distances.length)
              .filter(i -> distances[i] <= radius)
              .boxed()
              .sorted(Comparator.comparingDouble(i -> distances[i]))
              .map(Long::valueOf)
              .toList();
      String area = "FROMLONLAT 179.9 70 BYRADIUS " + radius + " m ";
      assertThat(members(client, "GEOSEARCH g " + area + "ASC")).isEqualTo(nearest);
      assertThat(members(client, "GEOSEARCH g " + area + "DESC COUNT 7"))
          .isEqualTo(nearest.reversed().subList(0, 7));
      client.call((Object[]) ("GEOSEARCHSTORE near g " + area + "STOREDIST").split(" "));
      assertThat(members(client, "ZRANGE near 0 -1")).isEqualTo(nearest);
    }
  }

  /** Searches pass over most places by estimates, which must hold at any size and latitude. */
  @Test
  void areasOfEverySizeHoldJustThePlacesThatTheExactDistanceAllows() {
    ServerConnection client = node.connect();
    Random random = new Random(2);
    for (int round = 0; round < 150; round++) {
      double x = random.nextDouble(-180, 180);
      double y = random.nextDouble(-78, 78);
      double spread = Math.scalb(5.0, -random.nextInt(18));
      long[] places = new long[300];
      List<Object> words = new ArrayList<>(List.of("ZADD", round));
      for (int i = 0; i < places.length; i++) {
        double longitude = (x + random.nextDouble(-spread, spread) + 540) % 360 - 180;
        places[i] = Geohash.of(longitude, y + random.nextDouble(-spread, spread));
        words.addAll(List.of(places[i], i));
      }
      client.call(words.toArray());
      double reach = random.nextDouble(spread * 100_000);
      IntToDoubleFunction east = i -> Geohash.longitude(places[i]);
      IntToDoubleFunction north = i -> Geohash.latitude(places[i]);
      IntToDoubleFunction distance =
          i -> Sphere.QUICK.distance(x, y, east.applyAsDouble(i), north.applyAsDouble(i));
      Map<String, IntPredicate> areas =
          Map.of(
              "BYRADIUS " + reach,
              i -> distance.applyAsDouble(i) <= reach,
              "BYBOX " + 2 * reach + " " + reach,
              i -> {
                double parallel = north.applyAsDouble(i);
                return Sphere.alongMeridian(parallel, y) <= reach / 2
                    && Sphere.QUICK.distance(east.applyAsDouble(i), parallel, x, parallel) <= reach;
              });

      String search = "GEOSEARCH " + round + " FROMLONLAT " + x + " " + y + " ";
      areas.forEach(
          (area, holds) -> {
            int[] inside = IntStream.range(0, places.length).filter(holds).toArray();
            assertThat(
                    members(client, search + area + " m").stream()
                        .mapToInt(Long::intValue)
                        .sorted()
                        .toArray())
                .as(search + area)
                .isEqualTo(inside);
            List<Long> nearest = members(client, search + area + " m COUNT 5");
            assertThat(
                    nearest.stream()
                        .mapToDouble(i -> distance.applyAsDouble(i.intValue()))
                        .toArray())
                .as(search + area)
                .isEqualTo(IntStream.of(inside).mapToDouble(distance).sorted().limit(5).toArray());
          });
    }
  }

  @Test
  void coordinatesHaveSeventeenExactDecimals() {
    Random random = new Random(1);
    try (Buffer out = new Buffer()) {
      Reply reply = new Reply(out);
      reply.useProtocol(3);
      for (int i = 0; i < 5000; i++) {
        double scale = Math.scalb(1.0, -random.nextInt(24));
        long hash =
            Geohash.of(random.nextDouble(-180, 180) * scale, random.nextDouble(-85, 85) * scale);
        out.truncate(0);
        Places.writeCoordinates(reply, hash);
        assertThat(new String(out.toBytes(), StandardCharsets.US_ASCII))
            .isEqualTo(
                "*2\r\n,%s\r\n,%s\r\n",
                exact(Geohash.longitude(hash)), exact(Geohash.latitude(hash)));
      }
    }
  }

  private static String exact(double degrees) {
    return new BigDecimal(degrees)
        .setScale(17, RoundingMode.HALF_EVEN)
        .stripTrailingZeros()
        .toPlainString();
  }

  private static List<Long> members(ServerConnection client, String command) {
    return client.call((Object[]) command.split(" ")).asList().stream().map(Resp::asLong).toList();
  }
}
