package io.holdfast.ops.terminal;

import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

/** Numbers, times and other people's text, written for a reader. */
public final class Text {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}]");

  private Text() {}

  /** Keeps text that came from outside on one line, with no power over the terminal. */
  public static String printable(String text) {
    return CONTROL.matcher(text).replaceAll("?");
  }

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** "1 key", "2,048 keys". */
  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  public static String bytes(long bytes) {
    int power = Math.min(4, (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
    double scaled = bytes / (double) (1L << (10 * power));
    return power == 0
        ? bytes + " B"
        : String.format(Locale.ROOT, "%.1f %cB", scaled, "KMGT".charAt(power - 1));
  }

  public static String duration(Duration duration) {
    long millis = duration.toMillis();
    if (duration.toMinutes() >= 2) {
      return duration.toHours() >= 2 ? duration.toHours() + " h" : duration.toMinutes() + " min";
    }
    return millis < 1000 ? millis + " ms" : String.format(Locale.ROOT, "%.1f s", millis / 1000.0);
  }

  /** Why I/O failed. Several of the JDK's exceptions say that in their class name alone. */
  public static String reason(IOException failure) {
    return switch (failure) {
      case NoSuchFileException e -> "no such file or directory: " + e.getFile();
      case AccessDeniedException e -> "permission denied: " + e.getFile();
      case FileAlreadyExistsException e -> "a file is in the way: " + e.getFile();
      case CharacterCodingException _ -> "the file is not UTF-8 text";
      case UnknownHostException e -> "unknown host " + e.getMessage();
      default -> Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    };
  }
}
