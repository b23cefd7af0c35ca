package io.holdfast.ops.importer;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.load.Destination;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies a source's ACL users, with their passwords' hashes, and says which it did not and why. */
final class UserImport {
  private UserImport() {}

  static void copy(Source source, Destination destination, Terminal terminal)
      throws InterruptedException {
    Resp listed;
    try (ServerConnection origin = source.open(source.masters().getFirst().address())) {
      listed = origin.tryCall("ACL", "LIST");
    }
    if (listed instanceof Resp.Err(String why)) {
      terminal.print("No users were copied, since the source answered: " + Text.printable(why));
      return;
    }
    try (ServerConnection target = destination.open()) {
      for (Resp line : listed.asList()) {
        List<String> words = List.of(line.asText().split(" ", -1));
        String name = words.get(1);
        String objection = copy(name, words.subList(2, words.size()), target);
        terminal.print(
            Text.printable(
                objection == null
                    ? "Copied the user " + name + "."
                    : "Did not copy the user " + name + ": " + objection + "."));
      }
    }
  }

  /** Returns why it did not. */
  private static @Nullable String copy(String name, List<String> rules, ServerConnection target) {
    if (name.equals("default")) {
      return "the target has its own, with the password that it was started with";
    }
    if (rules.contains("on") && rules.contains("nopass")) {
      return "it has no password, so it would let anyone in; add it with ACL SETUSER";
    }
    if (!target.call("ACL", "GETUSER", name).isNil()) {
      return "the target already has a user of that name";
    }
    List<Object> command = new ArrayList<>(List.of("ACL", "SETUSER", name));
    command.addAll(rules);
    return target.tryCall(command.toArray()) instanceof Resp.Err(String why) ? why : null;
  }
}
