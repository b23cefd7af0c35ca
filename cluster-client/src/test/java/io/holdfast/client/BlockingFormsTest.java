package io.holdfast.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Keeps the blocking interfaces in step with the asynchronous ones, where the commands are written.
 * After a change to those, run:
 *
 * <pre>
 * mvn test -pl cluster-client -am -Dtest=BlockingFormsTest -Dregenerate
 * mvn spotless:apply -Pchecks -pl cluster-client
 * </pre>
 */
class BlockingFormsTest {
  private static final Path SOURCES =
      Path.of(
          System.getProperty("holdfast.root"), "cluster-client/src/main/java/io/holdfast/client");

  static Stream<String> families() {
    return Stream.of(AsyncCommands.class.getInterfaces()).map(Class::getSimpleName);
  }

  @ParameterizedTest
  @MethodSource("families")
  void everyCommandHasItsBlockingForm(String family) throws IOException {
    BlockingForm form = new BlockingForm(SOURCES.resolve(family + ".java"));
    Path file = SOURCES.resolve(form.name() + ".java");
    if (System.getProperty("regenerate") != null) {
      Files.writeString(file, form.preamble() + form.declaration());
    }
    assertThat(withoutLayout(Files.readString(file)))
        .as("%s is out of date: run this test with -Dregenerate", file)
        .endsWith(withoutLayout(form.declaration()));
  }

  private static String withoutLayout(String source) {
    return source.replaceAll("[\\s*]", "");
  }
}
