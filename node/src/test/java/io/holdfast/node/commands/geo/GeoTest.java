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
import java.util.Random;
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
