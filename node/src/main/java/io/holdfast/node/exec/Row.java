package io.holdfast.node.exec;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.DatabaseUse;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Merge;
import java.util.List;

/** One row of the command table: a command's declaration, and the handler that runs it. */
public final class Row extends Command {
  /** Does the work, holding the locks of the declared keys. */
  public interface Handler {
    void run(Call call);
  }

  final Handler handler;

  /** See {@link Command#Command}. */
  public Row(String name, int arity, Keys keys, Handler handler, Flag... flags) {
    super(name, arity, keys, flags);
    this.handler = handler;
  }

  private Row(Row plain, int level, Merge merge, List<String> categories, DatabaseUse databases) {
    super(plain, level, merge, categories, databases);
    this.handler = plain.handler;
  }

  /** For a command that logs what only nodes of this format level, or a higher one, can replay. */
  public Row since(int level) {
    return new Row(this, level, merge(), statedCategories(), databases());
  }

  /** For an {@link Flag#EVERY_SHARD} command whose replies do not merge by their type. */
  public Row merged(Merge merge) {
    return new Row(this, level(), merge, statedCategories(), databases());
  }

  /** States all its ACL categories, as in {@code "admin fast"}, where Redis's are irregular. */
  public Row categories(String names) {
    return new Row(this, level(), merge(), List.of(names.split(" ")), databases());
  }

  /** For a command that uses other databases than the selected one. */
  public Row using(DatabaseUse databases) {
    return new Row(this, level(), merge(), statedCategories(), databases);
  }
}
