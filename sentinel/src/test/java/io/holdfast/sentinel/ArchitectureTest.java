package io.holdfast.sentinel;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** Dependencies run one way, and the decisions stay free of input and output. */
class ArchitectureTest {
  private static final String ROOT = "io.holdfast.sentinel";
  private static final JavaClasses SENTINEL =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(ROOT);

  /** Every package is a slice of its own, the root and nested ones too. */
  @Test
  void packagesFormNoCycleAtAnyDepth() {
    slices().matching("io.holdfast.(**)").should().beFreeOfCycles().check(SENTINEL);
  }

  @Test
  void theDecisionsKnowNoNetworkDiskOrRaft() {
    noClasses()
        .that()
        .resideInAPackage(ROOT + ".core..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.netty..", "java.nio.file..", "org.apache.ratis..", ROOT + ".raft..")
        .check(SENTINEL);
  }

  @Test
  void onlyTheRaftPackageKnowsRatis() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ".raft..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.ratis..")
        .check(SENTINEL);
  }
}
