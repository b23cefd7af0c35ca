package io.holdfast.node.client;

import static io.holdfast.client.Condition.IF_ABSENT;
import static io.holdfast.client.Condition.IF_PRESENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.holdfast.client.GeoMatch;
import io.holdfast.client.GeoPoint;
import io.holdfast.client.GeoSearch;
import io.holdfast.client.Scored;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Places. */
interface GeoChecks extends Checks {
  @Test
  default void places() {
    var c = client();
    assertThat(c.geoadd("g", 0, 0, "here") && c.geoadd("g", 1, 0, "there")).isTrue();
    assertThat(c.geodist("g", "here", "there")).isCloseTo(111_226, within(10.0));
    assertThat(c.geosearch("g", 1, 0, 2e5, 5)).map(Scored::member).containsExactly("there", "here");
    var far = Map.of("far", new GeoPoint(10, 10));
    assertThat(c.geoadd("g", far, IF_PRESENT)).isZero();
    assertThat(c.geoadd("g", far, IF_ABSENT)).isEqualTo(1);
    assertThat(c.geopos("g", "far").getFirst().latitude()).isCloseTo(10, within(1e-4));
    assertThat(c.geopos("g", "none")).containsOnlyNulls();
    assertThat(c.geohash("g", "here", "none")).containsExactly("s0000000000", null);
    var near = GeoSearch.aroundMember("here").radius(2e5);
    assertThat(c.geosearch("g", near.farthestFirst().limit(1)))
        .map(GeoMatch::member)
        .containsExactly("there");
    assertThat(c.geosearch("g", GeoSearch.<String>around(new GeoPoint(0, 0)).box(3e5, 10).any(5)))
        .map(GeoMatch::member)
        .containsExactly("here", "there");
    assertThat(c.geosearchstore("near", "g", near, true)).isEqualTo(2);
    assertThat(c.zscore("near", "there")).isCloseTo(111_226, within(10.0));
  }

  @Test
  default void polygons() {
    var c = client();
    c.geoadd("g", Map.of("in", new GeoPoint(2, 1), "out", new GeoPoint(1, 3)));
    var corners = List.of(new GeoPoint(0, 0), new GeoPoint(4, 0), new GeoPoint(4, 4));
    assertThat(c.geosearch("g", GeoSearch.inside(corners)))
        .map(GeoMatch::member)
        .containsExactly("in");
  }
}
