package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds and runs examples/spring-boot, without the starter's optional dependencies. */
@Tag("slow")
class ExampleTest extends SharedNode {
  private static final Path MAIN =
      Path.of(System.getProperty("holdfast.root"), "examples/spring-boot/src/main");
  private static final Pattern NOT_BROUGHT =
      Pattern.compile("micrometer-core|spring-boot-health|spring-tx|test-classes");

  @Test
  void readsTheDatabaseOnceForEachPrice(@TempDir Path classes) throws Exception {
    String classPath =
        Stream.concat(
                Stream.of(classes.toString(), MAIN.resolve("resources").toString()),
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                    .filter(NOT_BROUGHT.asPredicate().negate()))
            .collect(Collectors.joining(File.pathSeparator));
    String[] options = {
      "-parameters",
      "-proc:none",
      "-cp",
      classPath,
      "-d",
      classes.toString(),
      MAIN.resolve("java/example/Shop.java").toString(),
      MAIN.resolve("java/example/Prices.java").toString()
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, options)).isZero();

    String java = Path.of(System.getProperty("java.home"), "bin/java").toString();
    String quick = "-XX:TieredStopAtLevel=1";
    Process shop =
        new ProcessBuilder(java, quick, "-cp", classPath, "example.Shop", "--holdfast.uri=" + uri())
            .redirectErrorStream(true)
            .start();
    try {
      assertThat(shop.inputReader().lines())
          .containsSequence(
              "reading tea from the database",
              "Price[product=tea, cents=250]",
              "Price[product=tea, cents=250]",
              "reading tea from the database",
              "Price[product=tea, cents=275]",
              "Price[product=tea, cents=275]");
      assertThat(shop.waitFor()).isZero();
    } finally {
      shop.destroyForcibly();
    }
  }
}
