package io.holdfast.chaos.faults;

import static java.util.Comparator.comparing;

import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.ClassOrdererContext;

/** The scenarios' clusters live until the JVM ends, and would take CPU from any later test. */
final class ScenariosLast implements ClassOrderer {
  @Override
  public void orderClasses(ClassOrdererContext context) {
    context
        .getClassDescriptors()
        .sort(comparing(each -> Scenario.class.isAssignableFrom(each.getTestClass())));
  }
}
