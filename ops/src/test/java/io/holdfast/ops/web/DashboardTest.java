package io.holdfast.ops.web;

import static io.holdfast.ops.web.WatchedShard.CREDENTIALS;
import static io.holdfast.ops.web.WatchedShard.HOST;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.DiskFault;
import io.holdfast.protocol.cluster.Loss;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The page as people see it, in two browsers. */
@Tag("peer")
@ParameterizedClass
@ValueSource(strings = {"chromium", "firefox-esr"})
class DashboardTest {
  private static final String NAME = "</b><img src=x onerror=\"document.title='run'\">&amp;";

  @TempDir static Path profiles;
  private static Browser browser;

  @Parameter String program;
  private final StagedSentinel staged = new StagedSentinel();
  @AutoClose private HttpPort http;

  @BeforeParameterizedClassInvocation
  static void launch(String program) throws IOException {
    browser = new Browser(program, profiles.resolve(program));
  }

  @AfterParameterizedClassInvocation
  static void quit() throws Exception {
    browser.close();
  }

  @BeforeEach
  void openTheStagedCluster() throws IOException {
    http = WatchedShard.openHttpPort(CREDENTIALS);
    http.show(staged);
    browser.resize(1280, 800);
    browser.open(http.port());
    browser.awaitText("#verdict", "Your data is safe");
  }

  @Test
  void showsARealShardAndItsFailoverWithNamesAsText(@TempDir Path dir) throws Exception {
    try (WatchedShard shard = new WatchedShard(dir, NAME)) {
      shard.connect(shard.master.port()).call("SET", "k", "v");
      assertThat(
              WatchedShard.request(
                  shard.sentinelHttp, "GET / HTTP/1.1", WatchedShard.login("me:wrong")))
          .startsWith("HTTP/1.1 401");

      browser.open(shard.sentinelHttp);
      browser.awaitText("#verdict", "Your data is safe");
      browser.awaitText("#shards", NAME, "16,384 slots", "serving", "in sync");
      browser.awaitText("td:last-child", "iB");
      browser.awaitText("#slabs", "in use");
      assertThat(browser.text("#events")).contains(NAME + ": " + HOST).doesNotContain("+switch");
      assertThat(markup()).contains("votes up", "class=\"line\"", "-byte chunks: 1 used");
      assertThat(browser.evaluate("document.title")).isEqualTo("Holdfast");

      shard.master.close();
      browser.awaitText("#findings", "Shard " + NAME + " has no in-sync replica");
      browser.awaitText("#shards", "down for");
      browser.awaitText("#events", "the master is now " + HOST + ":" + shard.replica.port());
      browser.awaitText("#verdict", "Your data is NOT safe");
      assertThat(markup()).contains("votes down", "new master").doesNotContain("<img src=\"x\"");
      assertThat(
              browser.evaluate(
                  """
              document.querySelector('.mark').getBBox().y >= 0 && document.querySelector('.switch').getBoundingClientRect().bottom
                <= document.querySelector('svg').getBoundingClientRect().top"""))
          .as("the label is above its mark")
          .isEqualTo("true");
    }
  }

  @Test
  void showsDisksLoadingAndLossesOnAPhoneToo() throws IOException {
    assertThat(browser.text("#shards")).contains("80 GiB", "1 GiB, low");
    assertThat(browser.text("#memory .scale")).as("scaled to the data").startsWith("40 MiB");

    var full = new DiskFault(DiskFault.Kind.FULL, "No space left on device");
    staged.report("a2", new CopyStatus(false, List.of(), null, null, full));
    staged.report("b1", new CopyStatus(true, List.of(), 40, null, null));
    staged.loseInEachShard(
        new Loss(Loss.Kind.FORCED, 1, 120_000, new Address(HOST, 6379), 60_000L));
    browser.awaitText("#findings", "its disk is full", "holdfast dismiss a", "(40%)");
    assertThat(browser.text("#shards")).contains("disk full", "loading 40%");
    assertThat(browser.evaluate("document.title")).isEqualTo("⚠ NOT safe · Holdfast");
    browser.assertReadable("disks");
    browser.resize(390, 844);
    browser.assertReadable("disks-phone");
  }

  @Test
  void mastersThatAreDownStayInTheTotalsAndNoFindingIsHiddenUnannounced() throws IOException {
    assertThat(browser.text("#memory")).contains("2,000 keys");
    staged.stop("a0", "a1", "a2");
    browser.awaitText("#memory .figure", "40 MiB", "2,000 keys", "1 master as last seen");
    browser.open(http.port());
    browser.awaitText("#memory .figure", "no figures from 1 master");

    staged.stop("b0", "b1", "b2");
    browser.awaitText("#findings", "Shard a is not serving", "Shard b is not serving");
    assertThat(browser.text("#more")).isEqualTo("2 more: 2 warnings");
    browser.assertReadable("down");
    browser.evaluate("document.querySelector('summary').click()");
    assertThat(browser.text("#more")).contains("10.0.0.12:6380 of shard b is down");
    browser.resize(390, 844);
    browser.assertReadable("down-phone");
  }

  @Test
  void aSentinelThatIsBehindOrSilentPointsToTheOthers() throws IOException {
    String links = "[...document.links].map(link => link.href).join(' ')";
    String others =
        "http://10.0.0.11:%d/ http://10.0.0.12:%d/".formatted(http.port() + 1, http.port() + 2);
    staged.setBehind(true);
    browser.awaitText("#verdict", "cannot tell");
    assertThat(browser.text("#shards")).contains("was master").doesNotContain("serving", "in sync");
    assertThat(browser.evaluate(links)).isEqualTo(others);
    browser.assertReadable("behind");

    staged.setBehind(false);
    browser.awaitText("#verdict", "Your data is safe");
    assertThat(browser.text("#contact")).isEmpty();

    http.close();
    browser.awaitText("#verdict", "Out of touch");
    assertThat(browser.text("#contact")).containsPattern("since .*\\d\\d:\\d\\d:\\d\\d");
    assertThat(browser.evaluate(links)).isEqualTo(others);
    assertThat(browser.evaluate("document.title")).startsWith("Out of touch");
    browser.assertReadable("silent");
  }

  private static String markup() throws IOException {
    return browser.evaluate("document.body.innerHTML");
  }
}
