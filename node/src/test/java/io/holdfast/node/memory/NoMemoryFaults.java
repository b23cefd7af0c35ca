package io.holdfast.node.memory;

import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails any test during which {@link Shadow} found a fault, since a node survives one and may only
 * log it. JUnit applies this to every test, through {@code META-INF/services}.
 */
public final class NoMemoryFaults implements AfterEachCallback, AfterAllCallback {
  @Override
  public void afterEach(ExtensionContext context) {
    Shadow.Fault fault = Shadow.takeFault();
    if (fault != null) {
      throw fault;
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    afterEach(context);
  }
}
