package io.holdfast.node;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import io.holdfast.node.command.Command;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Dependencies run one way: front ends, handlers, execution, values, the store, memory. */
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
    "value, value rdb store text memory",
    "rdb, rdb text memory"
  })
  void theLowerLayersKnowNoProtocolAndNoNetwork(String layer, String below) {
    Stream<String> own = Arrays.stream(packages(below));
    classes()
        .that()
        .resideInAPackage(ROOT + layer + "..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            Stream.concat(own, Stream.of("java..", "com.sun.management", "org.jspecify..", ""))
                .toArray(String[]::new))
        .check(NODE);
  }

  @Test
  void declarationsKnowNothingThatRunsThem() {
    classes()
        .that()
        .resideInAPackage(ROOT + "command")
        .should()
        .onlyDependOnClassesThat(
            resideOutsideOfPackages(ROOT + ".", "io.netty..")
                .or(resideInAnyPackage(packages("command store text memory"))))
        .check(NODE);
  }

  @Test
  void commandsAndTheStateMachineKnowNoFrontEnd() {
    noClasses()
        .that()
        .resideInAnyPackage(packages("commands exec session acl config stats state cluster"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages("server resp memcached forward replication migration control"))
        .orShould()
        .dependOnClassesThat()
        .resideInAPackage("io.netty..")
        .check(NODE);
  }

  @Test
  void runningACommandKnowsNoHandler() {
    noClasses()
        .that()
        .resideInAnyPackage(packages("exec session acl config stats state"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages("commands scripting"))
        .check(NODE);
  }

  /**
   * Code that asks which command it has needs a field in the row. Only the table itself compares
   * names.
   */
  @Test
  void nothingMatchesOnACommandsName() {
    Set<String> lookUps = Set.of("CommandTable", "CommandInfo");
    Set<String> comparisons =
        Set.of(
            "equals",
            "equalsIgnoreCase",
            "startsWith",
            "endsWith",
            "matches",
            "contains",
            "containsKey",
            "hashCode"); // A switch on a string calls this.
    List<JavaCodeUnit> readers =
        NODE.stream()
            .filter(type -> !lookUps.contains(type.getSimpleName()))
            .flatMap(type -> type.getCodeUnits().stream())
            .filter(
                code ->
                    code.getMethodCallsFromSelf().stream()
                        .anyMatch(
                            call ->
                                call.getName().equals("name")
                                    && call.getTargetOwner().isAssignableTo(Command.class)))
            .toList();
    assertThat(readers)
        .isNotEmpty()
        .noneMatch(
            code ->
                code.getMethodCallsFromSelf().stream()
                    .anyMatch(call -> comparisons.contains(call.getName())));
  }

  /** First among the top packages with all that is in them, and then among those inside each. */
  @ParameterizedTest
  @ValueSource(strings = {"io.holdfast.node.(*)..", "io.holdfast.(**)"})
  void packagesFormNoCycleAtAnyDepth(String slices) {
    SlicesRuleDefinition.slices().matching(slices).should().beFreeOfCycles().check(NODE);
  }

  private static String[] packages(String names) {
    return Arrays.stream(names.split(" ")).map(name -> ROOT + name + "..").toArray(String[]::new);
  }
}
