package io.holdfast.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.protocol.Json;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

class JsonTest extends Fixture {
  record User(String name, Instant joined) {}

  @Test
  void theCodecTakesGenericTypesAndTimes() {
    Codec<List<User>> codec = Codec.json(new TypeOf<List<User>>() {});
    List<User> users = List.of(new User("a", Instant.parse("2020-01-02T03:04:05.000000006Z")));
    assertThat(codec.encode(users))
        .asString(UTF_8)
        .isEqualTo("[{\"name\":\"a\",\"joined\":\"2020-01-02T03:04:05.000000006Z\"}]");
    assertThat(codec.decode(codec.encode(users))).isEqualTo(users);
    assertThatThrownBy(() -> codec.decode("[{\"joined\":\"soon\"}]".getBytes(UTF_8)))
        .hasMessageContaining("not a JSON");
  }

  @Test
  void theTreeReadsWhatJacksonWritesAndRefusesAnyPartOfIt() {
    String text = "\"\\/\n\t\1é";
    String json = Json.text(Map.of("a", List.of(text, Long.MIN_VALUE, 1e-30, true, Map.of())));
    List<JsonTree> items = JsonTree.parse(json).get("a").items();
    assertThat(items.get(0).text()).isEqualTo(text);
    assertThat(items.get(1).number()).isEqualTo(Long.MIN_VALUE);
    assertThat(items.get(4).fields()).isEmpty();
    for (int length = 0; length < json.length(); length++) {
      String part = json.substring(0, length);
      assertThatThrownBy(() -> JsonTree.parse(part)).isInstanceOf(IllegalArgumentException.class);
    }
  }

  /** A program that leaves Jackson out. */
  public record Program(String uri) implements Callable<String> {
    @Override
    public String call() {
      try (HoldfastClient<String> client = HoldfastClient.connect(uri)) {
        client.set("k", "v");
        return client.get("k");
      }
    }
  }

  @Test
  void aClientFollowsTheSentinelsWithoutJackson() throws Exception {
    FakeNode node = open(new FakeNode(new FakeNode.Data()));
    FakeSentinel sentinel = open(new FakeSentinel());
    sentinel.appoint(node);
    List<URL> jars = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!entry.isEmpty() && !entry.contains("jackson")) {
        jars.add(Path.of(entry).toUri().toURL());
      }
    }
    // Left open, since the client's threads may load classes as they end.
    ClassLoader loader =
        new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    assertThatThrownBy(() -> loader.loadClass(Json.MAPPER.getClass().getName()))
        .isInstanceOf(ClassNotFoundException.class);
    Callable<?> program =
        (Callable<?>)
            loader
                .loadClass(Program.class.getName())
                .getConstructor(String.class)
                .newInstance(sentinel.address().toString());
    assertThat(program.call()).isEqualTo("v");
  }
}
