package io.holdfast.chaos.rig;

import java.nio.file.Files;
import java.nio.file.Path;

/** A published release, which is built from the repository's history once and then kept. */
public record Release(String version, String commit) {
  public static final Release LATEST = new Release("0.1.0", "17a5e01");

  /** Its class path. The first call on a machine takes a minute, and needs git and Maven. */
  public String classes() {
    String peers =
        System.getenv()
            .getOrDefault(
                "HOLDFAST_PEERS", System.getProperty("user.home") + "/.cache/holdfast-peers");
    Path lib = Path.of(peers, "holdfast-" + version + "-" + commit);
    if (!Files.isDirectory(lib)) {
      // The rename comes last, so a build that is cut short leaves nothing to be mistaken for one.
      Shell.run(
          """
          mkdir -p '%1$s'
          work=$(mktemp -d '%1$s/build.XXXXXX')
          trap 'rm -rf "$work"' EXIT
          git -C '%2$s' archive -o "$work/source.tar" %3$s ||
            { echo 'The release is built from history: git fetch --unshallow'; exit 1; }
          cd "$work"
          tar -xf source.tar
          JAVA_HOME='%4$s' MAVEN_OPTS=-XX:TieredStopAtLevel=1 \
            mvn -B -q package -pl ops -am -Dmaven.test.skip -Dassembly.skipAssembly </dev/null
          mv ops/target/lib '%5$s'
          """
              .formatted(
                  peers,
                  System.getProperty("holdfast.root"),
                  commit,
                  System.getProperty("java.home"),
                  lib));
    }
    return lib.resolve("holdfast.jar").toString();
  }
}
