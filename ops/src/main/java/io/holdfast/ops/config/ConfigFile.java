package io.holdfast.ops.config;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/**
 * Reads a YAML file into keys and the text of their values, each with its line.
 *
 * <p>Values stay as typed: YAML's guesses (that {@code no} is false, or {@code 010} is eight) are
 * not asked for, so a value means the same here as in a flag. The parser refuses files over 3 MB.
 */
final class ConfigFile {
  /** One key. {@code section} is the verb it stands under, or empty at the top level. */
  record Entry(String section, String key, String value, String place) {}

  private final Path path;
  private final YAMLParser parser;
  private final List<Entry> entries = new ArrayList<>();

  private ConfigFile(Path path, YAMLParser parser) {
    this.path = path;
    this.parser = parser;
  }

  static List<Entry> read(Path path) {
    try (YAMLParser parser = new YAMLFactory().createParser(Files.newBufferedReader(path))) {
      return new ConfigFile(path, parser).document();
    } catch (JacksonException e) {
      throw new Failure(path + describe(e), e);
    } catch (IOException e) {
      throw new Failure("cannot read --config: " + Text.reason(e), e);
    }
  }

  /** The parser's own message quotes the file over several lines. */
  private static String describe(JacksonException e) {
    if (e.getCause() instanceof MarkedYAMLException syntax) {
      var mark =
          syntax.getContextMark() == null || isInBlock(syntax)
              ? syntax.getProblemMark()
              : syntax.getContextMark();
      return ":%d: not valid YAML: %s".formatted(mark.getLine() + 1, syntax.getProblem());
    }
    if (e.getCause() != null && e.getCause().getCause() instanceof IOException io) {
      return ": " + Text.reason(io);
    }
    JsonLocation at = e.getLocation();
    return (at == null ? "" : ":" + at.getLineNr()) + ": " + e.getOriginalMessage();
  }

  /** An unclosed quote or bracket is best shown where it opened; a block's fault where it is. */
  private static boolean isInBlock(MarkedYAMLException syntax) {
    return syntax.getContext().contains("block");
  }

  private List<Entry> document() throws IOException {
    JsonToken first = parser.nextToken();
    if (first == JsonToken.START_OBJECT) {
      mapping("");
    } else if (first != null && !parser.getText().isEmpty()) {
      throw fault("expected lines of the form 'key: value', with a space after the colon");
    }
    if (parser.nextToken() != null && !parser.getText().isEmpty()) {
      throw fault("a second YAML document starts here; keep to one");
    }
    return entries;
  }

  private void mapping(String section) throws IOException {
    Set<String> seen = new HashSet<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String key = parser.currentName().toLowerCase(Locale.ROOT).replace('_', '-');
      String place = place();
      if (!seen.add(key)) {
        throw fault(key + " is set twice; remove one");
      }
      JsonToken value = parser.nextToken();
      if (value == JsonToken.START_OBJECT && section.isEmpty()) {
        mapping(key);
      } else {
        entries.add(
            new Entry(section, key, value == JsonToken.START_ARRAY ? list() : scalar(), place));
      }
    }
  }

  private String list() throws IOException {
    List<String> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(scalar());
    }
    return String.join(",", items);
  }

  private String scalar() throws IOException {
    if (!parser.currentToken().isScalarValue() || parser.isCurrentAlias()) {
      throw fault("expected a plain value here, not a nested block or an alias");
    }
    return parser.currentToken() == JsonToken.VALUE_NULL ? "" : parser.getText();
  }

  private String place() {
    return path + ":" + parser.currentTokenLocation().getLineNr();
  }

  private Failure fault(String problem) {
    return new Failure(place() + ": " + problem);
  }
}
