package io.holdfast.node.commands.acl;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NO_MULTI;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.node.acl.Denial;
import io.holdfast.node.acl.Rules;
import io.holdfast.node.acl.Selector;
import io.holdfast.node.acl.Users;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.CommandInfo;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Help;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Session;
import io.holdfast.node.state.AgreedLevel;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.cluster.Accounts;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** ACL: reading and changing the {@link Users}. */
public final class AclCommands {

  private static final int LONGEST_REQUEST = 128 << 10;
  private static final int LONGEST_NAME = 100;
  private static final int MOST_BITS = 4096;
  private static final SecureRandom RANDOM = new SecureRandom();

  /** A change that its keeper has yet to confirm. Its result is how many of the users existed. */
  private record Pending(CompletableFuture<Integer> change) implements Session.Wait {
    @Override
    public void end() {}
  }

  private final String defaultRules;

  public AclCommands(Credentials credentials) {
    String login =
        credentials.hasPassword()
            ? "#" + Accounts.hash(credentials.password().getBytes(UTF_8))
            : "nopass";
    defaultRules = Rules.parse("on " + login + " ~* &* +@all").toString();
  }

  public Family family() {
    Flag[] reads = {ADMIN, NOSCRIPT};
    Flag[] changes = {ADMIN, NOSCRIPT, NO_MULTI};
    return new Family(
        "server",
        new Row("acl|setuser", -3, Keys.NONE, AclCommands::setUser, changes),
        new Row("acl|deluser", -3, Keys.NONE, AclCommands::deleteUsers, changes),
        new Row("acl|getuser", 3, Keys.NONE, this::getUser, reads),
        new Row("acl|list", 2, Keys.NONE, this::list, reads),
        new Row("acl|users", 2, Keys.NONE, call -> bulks(call, all(call).keySet()), reads),
        new Row("acl|dryrun", -4, Keys.NONE, this::dryRun, reads),
        new Row("acl|log", -2, Keys.NONE, AclLogCommand::run, reads),
        new Row("acl|whoami", 2, Keys.NONE, AclCommands::whoAmI, NOSCRIPT),
        new Row("acl|cat", -2, Keys.NONE, AclCommands::categories, NOSCRIPT),
        new Row("acl|genpass", -2, Keys.NONE, AclCommands::generate, NOSCRIPT),
        Help.command(
            "acl",
            "CAT [<category>] -- List the categories, or the commands in one.",
            "DELUSER <user> ... -- Delete users, and close their connections.",
            "DRYRUN <user> <command> [<arg> ...] -- Tell whether the user may run a command.",
            "GENPASS [<bits>] -- Make a random password, of 256 bits unless given.",
            "GETUSER <user> -- Describe a user.",
            "LIST -- List the users with their rules.",
            "LOG [<count>|RESET] -- List or forget this node's refused commands and logins.",
            "SETUSER <user> <rule> ... -- Create or change a user, for the whole cluster.",
            "USERS -- List the users' names.",
            "WHOAMI -- Return this connection's user."));
  }

  private static void setUser(Call call) {
    if (await(call, () -> beginSetting(call)) != null) {
      call.reply().ok();
    }
  }

  private static CompletableFuture<Integer> beginSetting(Call call) {
    List<String> words = words(call.args());
    String name = words.getFirst();
    if (name.matches("(?s).*[\\s\\x00].*")) {
      throw CommandException.error("Usernames can't contain spaces or null characters");
    } else if (name.length() > LONGEST_NAME || !name.matches("\\p{Graph}+")) {
      throw CommandException.error("a user's name is 1 to " + LONGEST_NAME + " ASCII characters");
    } else if (name.equals(Users.DEFAULT)) {
      throw CommandException.error(
          "The 'default' user cannot be changed: HOLDFAST_PASSWORD sets its password");
    }
    List<String> edits = joinSelectors(words.subList(1, words.size()));
    Predicate<String> names = RuleNames.with(call.engine().table());
    AgreedLevel level = call.engine().admission().level();
    return call.engine()
        .users()
        .change(name, stored -> edit(stored, edits, names, level))
        .thenApply(existed -> existed ? 1 : 0);
  }

  @SuppressWarnings("UnusedException") // The message is all that it has to say.
  private static List<String> joinSelectors(List<String> words) {
    try {
      return Rules.join(words);
    } catch (IllegalArgumentException e) {
      throw CommandException.error(String.valueOf(e.getMessage()));
    }
  }

  @SuppressWarnings("UnusedException")
  private static String edit(
      @Nullable String stored, List<String> edits, Predicate<String> names, AgreedLevel level) {
    Rules rules = stored == null ? new Rules() : Rules.parse(stored);
    for (String rule : edits) {
      try {
        rules.apply(rule, names);
      } catch (IllegalArgumentException e) {
        throw CommandException.error(
            "Error in ACL SETUSER modifier '" + rule + "': " + e.getMessage());
      }
    }
    if (!level.allows(rules.level())) {
      throw CommandException.error(level.whyNot("a selector or a rule for databases"));
    }
    return rules.toString();
  }

  private static void deleteUsers(Call call) {
    Integer deleted = await(call, () -> beginDeleting(call));
    if (deleted != null) {
      call.reply().integer(deleted);
    }
  }

  private static CompletableFuture<Integer> beginDeleting(Call call) {
    List<String> names = words(call.args());
    if (names.contains(Users.DEFAULT)) {
      throw CommandException.error("The 'default' user cannot be removed");
    }
    Users users = call.engine().users();
    CompletableFuture<Integer> deleted = CompletableFuture.completedFuture(0);
    for (String name : names) {
      deleted =
          deleted.thenCompose(
              count -> users.change(name, _ -> null).thenApply(was -> was ? count + 1 : count));
    }
    return deleted;
  }

  /** Begins a change on the first run, and sleeps, returning null, until it has been made. */
  @SuppressWarnings("FutureReturnValueIgnored") // The woken command reads the outcome.
  private static @Nullable Integer await(Call call, Supplier<CompletableFuture<Integer>> begin) {
    if (!(call.waitingFor() instanceof Pending pending)) {
      Session.Link link = call.session().link;
      Pending begun = new Pending(begin.get());
      call.sleep(begun, 0);
      begun.change().whenComplete((_, _) -> link.wake());
    } else if (!pending.change().isDone()) {
      call.sleep(pending, 0);
    } else if (pending.change().isCompletedExceptionally()) {
      Throwable failure = pending.change().exceptionNow();
      throw failure instanceof CommandException refusal
          ? refusal
          : CommandException.error("the change was not confirmed: " + failure.getMessage());
    } else {
      return pending.change().resultNow();
    }
    return null;
  }

  private void getUser(Call call) {
    Reply reply = call.reply();
    String stored = all(call).get(call.args().excerpt(2));
    if (stored == null) {
      reply.nil();
      return;
    }
    Rules rules = Rules.parse(stored);
    reply.map(2 + fields(rules.root()) + 1);
    reply.bulk("flags");
    reply.set(rules.flags().size());
    rules.flags().forEach(reply::bulk);
    reply.bulk("passwords");
    bulks(call, rules.hashes());
    describe(rules.root(), reply);
    reply.bulk("selectors");
    reply.array(rules.selectors().size());
    for (Selector selector : rules.selectors()) {
      reply.map(fields(selector));
      describe(selector, reply);
    }
  }

  private static int fields(Selector selector) {
    return selector.limitsDatabases() ? 4 : 3;
  }

  private static void describe(Selector selector, Reply reply) {
    reply.field("commands", selector.describeCommands());
    reply.field("keys", selector.describeKeys());
    reply.field("channels", selector.describeChannels());
    if (selector.limitsDatabases()) {
      reply.field("databases", selector.describeDatabases());
    }
  }

  private void list(Call call) {
    bulks(
        call,
        all(call).entrySet().stream().map(u -> "user " + u.getKey() + " " + u.getValue()).toList());
  }

  private void dryRun(Call call) {
    String name = call.args().excerpt(2);
    if (!all(call).containsKey(name)) {
      throw CommandException.error("User '" + name + "' not found");
    }
    Args tried = new Args();
    for (int i = 3; i < call.args().count(); i++) {
      tried.add(call.args().address(i), call.args().length(i));
    }
    Command command = call.engine().table().resolve(tried);
    if (command == null || command.is(Flag.INTERNAL)) {
      throw CommandException.error("Command '" + tried.excerpt(0) + "' not found");
    } else if (!command.accepts(tried.count())) {
      throw CommandException.arity(command);
    }
    Denial denial =
        name.equals(Users.DEFAULT)
            ? null
            : call.engine().users().named(name).check(command, tried, call.session().db);
    if (denial == null) {
      call.reply().ok();
    } else {
      call.reply().bulk(denial.detailed());
    }
  }

  private static void whoAmI(Call call) {
    call.reply().bulk(call.session().login.userName());
  }

  private static void categories(Call call) {
    Args args = call.args();
    if (args.count() > 3) {
      throw CommandException.subcommandSyntax(args);
    } else if (args.count() == 2) {
      bulks(call, CommandInfo.CATEGORIES);
      return;
    }
    String category = args.excerpt(2).toLowerCase(Locale.ROOT);
    if (!CommandInfo.CATEGORIES.contains(category)) {
      throw CommandException.error("Unknown category '" + args.excerpt(2) + "'");
    }
    bulks(
        call,
        CommandInfo.rows(call.engine().table()).stream()
            .filter(row -> row.categories().contains(category))
            .map(CommandInfo::name)
            .toList());
  }

  private static void generate(Call call) {
    Args args = call.args();
    if (args.count() > 3) {
      throw CommandException.subcommandSyntax(args);
    }
    long bits = args.count() == 3 ? args.integer(2) : 256;
    if (bits <= 0 || bits > MOST_BITS) {
      throw CommandException.error(
          "ACL GENPASS argument must be the number of bits for the output password, a positive"
              + " number up to "
              + MOST_BITS);
    }
    byte[] random = new byte[MOST_BITS / Byte.SIZE];
    RANDOM.nextBytes(random);
    call.reply().bulk(HexFormat.of().formatHex(random).substring(0, (int) Math.ceilDiv(bits, 4)));
  }

  private Map<String, String> all(Call call) {
    Map<String, String> all = new TreeMap<>(call.engine().users().rules());
    all.put(Users.DEFAULT, defaultRules);
    return all;
  }

  /** Those after the subcommand. */
  private static List<String> words(Args args) {
    if (args.bytes() > LONGEST_REQUEST) {
      throw CommandException.error("an ACL command may be " + LONGEST_REQUEST + " bytes at most");
    }
    return IntStream.range(2, args.count()).mapToObj(args::text).toList();
  }

  private static void bulks(Call call, Collection<String> texts) {
    call.reply().array(texts.size());
    texts.forEach(call.reply()::bulk);
  }
}
