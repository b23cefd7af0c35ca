package io.holdfast.node.commands.pubsub;

import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.MAY_REPLICATE;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.PUBSUB;
import static io.holdfast.node.command.Flag.WHILE_SUBSCRIBED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Help;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Relay;
import io.holdfast.node.exec.Row;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.session.Push;
import io.holdfast.protocol.Glob;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Publish and subscribe. A message goes through the log like a write. So it reaches the subscribers
 * of every replica, and those of the master get it only when all before it has committed.
 */
public final class PubSubCommands {
  private static final int LONGEST_NAME = 64 << 10;

  /** A subscriber that is further behind than this is dropped, so no more could reach one. */
  private static final int LONGEST_MESSAGE = 32 << 20;

  private final Broker broker = new Broker();

  private PubSubCommands() {}

  public static void install(Engine engine) {
    PubSubCommands commands = new PubSubCommands();
    Broker broker = commands.broker;
    engine.table().add(commands.family());
    engine.admission().onSlotsChange(() -> broker.follow(engine.admission().slots()));
    engine.parameters().add(KeyspaceEvents.parameter(engine, broker));
    engine
        .info()
        .add(
            "Stats",
            out -> {
              out.put("pubsub_channels", broker.names(Kind.CHANNEL).size());
              out.put("pubsub_patterns", broker.names(Kind.PATTERN).size());
              out.put("pubsubshard_channels", broker.names(Kind.SHARD).size());
            });
  }

  private Family family() {
    Flag[] listens = {PUBSUB, NOSCRIPT, WHILE_SUBSCRIBED};
    Flag[] listensByPattern = {PUBSUB, NOSCRIPT, WHILE_SUBSCRIBED, Flag.BY_PATTERN};
    Flag[] leaves = {PUBSUB, NOSCRIPT, WHILE_SUBSCRIBED, Flag.UNSUBSCRIBES};
    Flag[] sends = {PUBSUB, FAST, MAY_REPLICATE};
    List<Command> commands = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      // Cluster clients route shard channels as they do keys.
      Keys keys = kind == Kind.SHARD ? Keys.ALL : Keys.NONE;
      Flag[] joins = kind == Kind.PATTERN ? listensByPattern : listens;
      commands.add(new Row(kind.subscribe, -2, keys, call -> subscribe(call, kind), joins));
      commands.add(new Row(kind.unsubscribe, -1, keys, call -> unsubscribe(call, kind), leaves));
    }
    Collections.addAll(
        commands,
        new Row("publish", 3, Keys.NONE, this::publishEverywhere, sends),
        new Row(
            Relay.COMMAND,
            3,
            Keys.NONE,
            call -> publish(call, Kind.CHANNEL),
            MAY_REPLICATE,
            Flag.INTERNAL),
        new Row("spublish", 3, Keys.FIRST, call -> publish(call, Kind.SHARD), sends),
        query("channels", -2, call -> channels(call, Kind.CHANNEL)),
        query("shardchannels", -2, call -> channels(call, Kind.SHARD)),
        query("numsub", -2, call -> listeners(call, Kind.CHANNEL)),
        query("shardnumsub", -2, call -> listeners(call, Kind.SHARD)),
        query("numpat", 2, call -> call.reply().integer(broker.names(Kind.PATTERN).size())),
        Help.command(
                "pubsub",
                "CHANNELS [<pattern>] -- List the channels that have subscribers on this node.",
                "NUMPAT -- Count the patterns that have subscribers on this node.",
                "NUMSUB [<channel> ...] -- Count each channel's subscribers on this node.",
                "SHARDCHANNELS [<pattern>] -- As CHANNELS, for shard channels.",
                "SHARDNUMSUB [<channel> ...] -- As NUMSUB, for shard channels.")
            .categories("slow"));
    return new Family("pubsub", commands);
  }

  private static Command query(String name, int arity, Row.Handler handler) {
    return new Row("pubsub|" + name, arity, Keys.NONE, handler, PUBSUB);
  }

  private void subscribe(Call call, Kind kind) {
    Subscriptions subscriptions = subscriptions(call);
    Subscriptions.checkSize(call.args().count() - 1, call.args().bytes());
    List<String> names = names(call.args());
    subscriptions.makeRoom(kind, names);
    for (String name : names) {
      // Before the subscription, so that no message is pushed ahead of it.
      confirm(call, kind.subscribe, name, subscriptions.countWith(kind, name));
      subscriptions.add(kind, name);
    }
  }

  private void unsubscribe(Call call, Kind kind) {
    Subscriptions subscriptions = subscriptions(call);
    List<String> names = call.args().count() > 1 ? names(call.args()) : subscriptions.all(kind);
    int[] counts = names.stream().mapToInt(name -> subscriptions.remove(kind, name)).toArray();
    if (!isSilenced(call)) {
      call.flushPushes();
    }
    for (int i = 0; i < counts.length; i++) {
      confirm(call, kind.unsubscribe, names.get(i), counts[i]);
    }
    if (names.isEmpty()) {
      confirm(call, kind.unsubscribe, null, subscriptions.count(kind));
    }
  }

  private void publishEverywhere(Call call) {
    publish(call, Kind.CHANNEL);
    Relay relay = call.engine().publishing().relay();
    LongConsumer delivery = relay == null || !call.isLogging() ? null : relay.prepare(call.args());
    if (delivery != null) {
      call.afterLogging(delivery, call.args().bytes());
    }
  }

  private void publish(Call call, Kind kind) {
    Args args = call.args();
    checkLength(args, 1, "channel", LONGEST_NAME);
    checkLength(args, 2, "message", LONGEST_MESSAGE);
    int receivers = 0;
    if (!broker.isIdle() && !call.engine().publishing().isMuted()) {
      String channel = args.text(1);
      List<Topic> audience = broker.audience(kind, channel);
      for (Topic topic : audience) {
        receivers += topic.size();
      }
      if (receivers > 0) {
        byte[] body = Topic.body(args.address(2), args.length(2));
        call.afterLogging(Broker.delivery(audience, channel, body), args.bytes());
      }
    }
    call.logAsIs();
    call.reply().integer(receivers);
  }

  private void channels(Call call, Kind kind) {
    Args args = call.args();
    if (args.count() > 3) {
      throw CommandException.subcommandSyntax(args);
    }
    Glob pattern = args.count() == 3 ? args.pattern(2) : new Glob("*");
    List<String> names =
        broker.names(kind).stream()
            .filter(name -> pattern.matches(name.getBytes(ISO_8859_1)))
            .toList();
    call.reply().array(names.size());
    names.forEach(call.reply()::bulk);
  }

  private void listeners(Call call, Kind kind) {
    Args args = call.args();
    call.reply().array(2L * (args.count() - 2));
    for (int i = 2; i < args.count(); i++) {
      call.reply().bulk(args.address(i), args.length(i));
      call.reply().integer(broker.listeners(kind, args.text(i, LONGEST_NAME + 1)));
    }
  }

  private Subscriptions subscriptions(Call call) {
    return call.session()
        .state(Subscriptions.class, () -> new Subscriptions(broker, call.session()));
  }

  private static List<String> names(Args args) {
    List<String> names = new ArrayList<>();
    for (int i = 1; i < args.count(); i++) {
      checkLength(args, i, "channel", LONGEST_NAME);
      names.add(args.text(i));
    }
    return names;
  }

  private static void checkLength(Args args, int i, String what, int longest) {
    if (args.length(i) > longest) {
      throw CommandException.error(what + " is longer than " + longest + " bytes");
    }
  }

  private static boolean isSilenced(Call call) {
    return call.session().options.repliesToSkip > 0;
  }

  /** CLIENT REPLY silences replies and not pushes, so under it a confirmation goes as a push. */
  private static void confirm(Call call, String what, @Nullable String name, int count) {
    Reply reply = call.reply();
    long mark = reply.mark();
    reply.push(3);
    reply.bulk(what);
    if (name == null) {
      reply.nil();
    } else {
      reply.bulk(name);
    }
    reply.integer(count);
    if (isSilenced(call)) {
      byte[] bytes = Mem.toBytes(reply.buffer().address() + mark, (int) (reply.mark() - mark));
      call.session().link.push(new Push(bytes, 0));
    }
  }
}
