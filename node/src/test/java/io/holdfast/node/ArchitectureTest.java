package io.holdfast.node;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dependencies run one way: front ends, commands, types, the store, memory. */
class ArchitectureTest {
  private static final String ROOT = "io.holdfast.node.";
  private static final JavaClasses NODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.holdfast.node");

  @ParameterizedTest
  @CsvSource({
    "memory, memory",
    "text, text memory",
    "log, log text memory",
    "store, store memory",
    "type, type store text memory"
  })
  void theLowerLayersKnowNoProtocolAndNoNetwork(String layer, String below) {
    Stream<String> own = Arrays.stream(below.split(" ")).map(name -> ROOT + name + "..");
    classes()
        .that()
        .resideInAPackage(ROOT + layer + "..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            Stream.concat(own, Stream.of("java..", "org.jspecify..", "")).toArray(String[]::new))
        .check(NODE);
  }

  @Test
  void commandsAndTheStateMachineKnowNoFrontEnd() {
    noClasses()
        .that()
        .resideInAnyPackage(ROOT + "command..", ROOT + "cluster..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            ROOT + "server..", ROOT + "resp..", ROOT + "replication..", "io.netty..")
        .check(NODE);
  }

  @Test
  void packagesFormNoCycle() {
    SlicesRuleDefinition.slices().matching(ROOT + "(*)..").should().beFreeOfCycles().check(NODE);
  }
}
