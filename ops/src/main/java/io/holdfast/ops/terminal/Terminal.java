package io.holdfast.ops.terminal;

import java.io.Console;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where a verb talks. Results go to standard output and remarks to standard error; colour and
 * questions need a person at a console.
 */
public final class Terminal {
  public enum Style {
    BOLD(1),
    DIM(2),
    RED(31),
    GREEN(32),
    YELLOW(33),
    CYAN(36);

    private final int code;

    Style(int code) {
      this.code = code;
    }
  }

  private static final int BAR_CELLS = 30;

  private final PrintWriter out;
  private final PrintWriter err;
  private final @Nullable Console console;
  private final boolean colour;
  private final Supplier<CompletableFuture<Boolean>> stop;

  /** A terminal with nobody at it, such as a pipe. */
  public Terminal(PrintWriter out, PrintWriter err) {
    this(out, err, new CompletableFuture<>());
  }

  /** The same, for a verb that is to end when {@code stop} completes. */
  public Terminal(PrintWriter out, PrintWriter err, CompletableFuture<Boolean> stop) {
    this(out, err, null, false, () -> stop);
  }

  private Terminal(
      PrintWriter out,
      PrintWriter err,
      @Nullable Console console,
      boolean colour,
      Supplier<CompletableFuture<Boolean>> stop) {
    this.out = out;
    this.err = err;
    this.console = console;
    this.colour = colour;
    this.stop = stop;
  }

  @SuppressWarnings("SystemConsoleNull") // From JDK 25 it is null again when output is redirected.
  public static Terminal system(Map<String, String> environment) {
    Console console = System.console();
    boolean colour =
        console != null
            && !environment.containsKey("NO_COLOR")
            && !"dumb".equals(environment.get("TERM"));
    return new Terminal(
        new PrintWriter(System.out, true, System.out.charset()),
        new PrintWriter(System.err, true, System.err.charset()),
        console,
        colour,
        Signals::stopRequest);
  }

  public PrintWriter out() {
    return out;
  }

  public void print(String line) {
    out.println(line);
  }

  /** Whether the reader has gone, as when the other end of a pipe closes. */
  public boolean isClosed() {
    return out.checkError();
  }

  /** From this call on, Ctrl-C and SIGTERM complete the result instead of ending the process. */
  public CompletableFuture<Boolean> stopRequest() {
    return stop.get();
  }

  public void remark(String line) {
    err.println("holdfast: " + Text.printable(line));
  }

  /** Empties the screen, if a person sees it. */
  public void clear() {
    if (console != null) {
      out.print("\033[H\033[2J");
    }
  }

  /** Redraws the current line. Only a person sees it. */
  public void progress(String line) {
    if (console != null) {
      out.print("\r" + line + "\033[K");
      out.flush();
    }
  }

  /** The same, as a bar with a caption. */
  public void progress(long done, long total, String caption) {
    double share = Math.min(1, done / (double) Math.max(1, total));
    int full = (int) (share * BAR_CELLS);
    progress(
        "[%s%s] %3d%%  %s"
            .formatted(
                paint(Style.GREEN, "#".repeat(full)),
                ".".repeat(BAR_CELLS - full),
                (int) (share * 100),
                caption));
  }

  /** Whether a person sees {@link #progress}. */
  public boolean isInteractive() {
    return console != null;
  }

  public String paint(Style style, String text) {
    return colour ? "\033[" + style.code + "m" + text + "\033[0m" : text;
  }

  /** Returns only if the user agrees to what {@code consequence} describes. */
  public void confirm(String consequence) {
    if (console == null) {
      throw new Failure(consequence + " Add --yes to go ahead.");
    }
    String answer = console.readLine("%s%nGo ahead? [y/N] ", consequence);
    if (answer == null || !answer.strip().toLowerCase(Locale.ROOT).matches("y|yes")) {
      throw new Failure("nothing was done");
    }
  }
}
