package io.holdfast.ops.web;

import static io.holdfast.ops.web.WatchedShard.CREDENTIALS;
import static io.holdfast.ops.web.WatchedShard.HOST;
import static io.holdfast.ops.web.WatchedShard.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.sentinel.core.ShardView;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page as headless Chromium leaves it after running its script. */
@Tag("peer")
class DashboardTest {
  private static final String NAME = "</b><img src=x onerror=\"document.title='run'\">&amp;";
  private static final String NAME_AS_TEXT =
      "&lt;/b&gt;&lt;img src=x onerror=\"document.title='run'\"&gt;&amp;amp;";

  @TempDir Path dir;

  @Test
  void showsAShardAndItsFailoverWithNamesAsText() throws Exception {
    try (WatchedShard shard = new WatchedShard(dir, NAME)) {
      shard.connect(shard.master.port()).call("SET", "k", "v");
      assertThat(load(shard, "wrong")).doesNotContain("Shards");

      patiently().until(() -> shard.sentinel.monitoring().figures().size() == 2);
      assertThat(load(shard, CREDENTIALS.password()))
          .contains("<title>Holdfast</title>", "Your data is safe", ">serving<", ">in sync<")
          .contains("<b>" + NAME_AS_TEXT + "</b>", "<p>" + NAME_AS_TEXT + ": " + HOST)
          .contains("16,384 slots", "votes up", "class=\"line\"", "-byte chunks: 1 used")
          .doesNotContain("<img src=\"x\"", "+switch-master");

      shard.master.close();
      patiently().until(() -> nodes(shard).getFirst().objectivelyDown());
      assertThat(load(shard, CREDENTIALS.password()))
          .contains("Your data is NOT safe", "Shard " + NAME_AS_TEXT + " has no in-sync replica")
          .contains(">down for ", "votes down", "new master")
          .contains("+switch-master", "the master is now " + HOST + ":" + shard.replica.port())
          .doesNotContain("<img src=\"x\"");
    }
  }

  private static List<ShardView.Node> nodes(WatchedShard shard) {
    return shard.sentinel.monitoring().status().shards().getFirst().nodes();
  }

  private String load(WatchedShard shard, String password) throws Exception {
    Path page = Files.createTempFile(dir, "page", ".html");
    List<String> command =
        new ArrayList<>(
            List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + HOST,
                "--user-data-dir=" + Files.createTempDirectory(dir, "profile"),
                "--virtual-time-budget=15000",
                "--dump-dom"));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    command.add(
        "http://me:%s@%s:%d/"
            .formatted(URLEncoder.encode(password, UTF_8), HOST, shard.sentinelHttp));
    Process browser =
        new ProcessBuilder(command)
            .redirectOutput(page.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      assertThat(browser.waitFor(2, TimeUnit.MINUTES)).as("Chromium has finished").isTrue();
      return Files.readString(page);
    } finally {
      browser.descendants().forEach(ProcessHandle::destroyForcibly);
      browser.destroyForcibly();
    }
  }
}
