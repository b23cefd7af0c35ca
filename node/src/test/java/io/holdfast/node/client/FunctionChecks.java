package io.holdfast.node.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Functions. */
interface FunctionChecks extends Checks {
  @Test
  default void functions() {
    var c = client();
    String source =
        "#!lua name=lib\nredis.register_function{function_name='echo', flags={'no-writes'},"
            + " callback=function(keys, args) return args[1] end}";
    assertThat(c.functionLoad(source, false))
        .isEqualTo("lib")
        .isEqualTo(c.functionLoad(source, true));
    assertThat(c.fcall("echo", Result.LONG, List.of("k"), 7)).isEqualTo(7);
    assertThat(c.fcallReadOnly("echo", Result.TEXT, List.of(), "hi")).isEqualTo("hi");
    byte[] dump = c.functionDump();
    c.functionDelete("lib");
    c.functionRestore(dump, false);
    assertThat(c.functionList()).isEqualTo(Map.of("lib", List.of("echo")));
    c.functionFlush();
    assertThat(c.functionList()).isEmpty();
  }
}
