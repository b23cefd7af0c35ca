package io.holdfast.node.lua;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.command.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NativeLibraryTest {
  /** Asks for Lua where there is no build of it, and again where there is. */
  static final class Retry {
    public static void main(String[] args) {
      String processor = System.setProperty("os.arch", "vax");
      try {
        NativeLibrary.get();
      } catch (CommandException e) {
        System.out.println(e.text());
      }
      System.setProperty("os.arch", processor);
      System.out.println("loaded: " + (LuaApi.addressOf("lua_pcall") != 0));
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void needsNoTemporaryDirectoryAndAFailureIsNotFinal(@TempDir Path home) throws Exception {
    Path log = home.resolve("log");
    new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-Djava.io.tmpdir=" + home.resolve("absent"),
            "-cp",
            System.getProperty("java.class.path"),
            Retry.class.getName())
        .redirectErrorStream(true)
        .redirectOutput(log.toFile())
        .start()
        .waitFor();
    assertThat(Files.readAllLines(log))
        .contains("ERR this node cannot load Lua: there is no build of it for vax", "loaded: true");
  }

  /** A new version of the dependency fails here, until its shift has been found again. */
  @ParameterizedTest
  @CsvSource({"liblua5164.so, 3, 48c1e910", "liblua51arm64.so, 2, 40fc50d3"})
  void eachBuildForLinuxHashesWholeKeys(String name, int operand, String instruction)
      throws IOException {
    byte[] image = NativeLibrary.read(name);
    assertThat(StringHash.widen(image)).isEqualTo(StringHash.WIDE_SHIFT);
    int start = Arrays.mismatch(image, NativeLibrary.read(name)) - operand;
    assertThat(HexFormat.of().formatHex(image, start, start + 4)).isEqualTo(instruction);
  }
}
