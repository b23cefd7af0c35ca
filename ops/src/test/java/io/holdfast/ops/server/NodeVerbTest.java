package io.holdfast.ops.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeVerbTest {
  @ParameterizedTest
  @CsvSource({"65536, 1024", "1024, 580", "512, 196", "128, 16"})
  void theDefaultMemoryFitsTheContainer(long limitMegabytes, long megabytes) {
    assertThat(NodeVerb.defaultMemory(limitMegabytes << 20) >> 20).isEqualTo(megabytes);
  }
}
