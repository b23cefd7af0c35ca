package io.holdfast.node.commands.cluster;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WHOLE_STORE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Help;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.store.Entry;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.ClusterMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The commands of the cluster port. On any other they fail as they do on a lone Redis. */
public final class ClusterCommands {
  private final Supplier<ClusterMap> map;
  private final String self;
  private final ConfigEpoch epoch;

  public ClusterCommands(Supplier<ClusterMap> map, String self) {
    this.map = map;
    this.self = self;
    epoch = new ConfigEpoch(self);
  }

  public Family family() {
    return new Family(
        "cluster",
        row("asking", 1, call -> call.reply().ok(), FAST).categories("fast connection"),
        row("readonly", 1, call -> readFromReplica(call, true), FAST).categories("fast connection"),
        row("readwrite", 1, call -> readFromReplica(call, false), FAST)
            .categories("fast connection"),
        row("cluster|info", 2, call -> call.reply().verbatim(topology().info(epoch))),
        row("cluster|nodes", 2, call -> call.reply().verbatim(topology().nodes())),
        row("cluster|slots", 2, call -> topology().slots(call.reply())),
        row("cluster|shards", 2, call -> topology().shards(call.reply())),
        row("cluster|myid", 2, call -> call.reply().bulk(self)),
        row("cluster|myshardid", 2, call -> call.reply().bulk(topology().shardOf(self).name())),
        row("cluster|replicas", 3, this::replicas, ADMIN),
        row("cluster|slaves", 3, this::replicas, ADMIN),
        row("cluster|keyslot", 3, ClusterCommands::keySlot),
        row("cluster|countkeysinslot", 3, ClusterCommands::countKeys, READONLY, WHOLE_STORE)
            .categories("slow"),
        row("cluster|getkeysinslot", 4, ClusterCommands::listKeys, READONLY, WHOLE_STORE)
            .categories("slow"),
        Help.command(
            "cluster",
            "COUNTKEYSINSLOT <slot> -- Count this node's keys in a slot.",
            "GETKEYSINSLOT <slot> <count> -- List some of this node's keys in a slot.",
            "INFO -- Sum up the cluster.",
            "KEYSLOT <key> -- Give a key's slot.",
            "MYID -- Give this node's id.",
            "MYSHARDID -- Give the name of this node's shard.",
            "NODES -- List the nodes, one a line.",
            "REPLICAS <node-id> -- List a master's replicas.",
            "SHARDS -- List the shards, with their slots and nodes.",
            "SLOTS -- List the ranges of slots, with their nodes."));
  }

  private static Row row(String name, int arity, Row.Handler handler, Flag... flags) {
    Row.Handler onClusterPort =
        call -> {
          if (call.session().entrance != Entrance.CLUSTER) {
            throw CommandException.error("This instance has cluster support disabled");
          }
          handler.run(call);
        };
    return new Row(name, arity, Keys.NONE, onClusterPort, flags);
  }

  private Topology topology() {
    return new Topology(map.get(), self);
  }

  private void replicas(Call call) {
    topology().replicas(call.args().excerpt(2), call.reply());
  }

  private static void readFromReplica(Call call, boolean on) {
    call.session().options.readsFromReplica = on;
    call.reply().ok();
  }

  private static void keySlot(Call call) {
    call.reply().integer(KeySlot.of(call.args().address(2), call.args().length(2)));
  }

  private static void countKeys(Call call) {
    long slot = call.args().integer(2);
    if (slot < 0 || slot >= Slots.COUNT) {
      throw CommandException.error("Invalid slot");
    }
    call.reply().integer(walk(call, slot, Long.MAX_VALUE, _ -> {}));
  }

  private static void listKeys(Call call) {
    Args args = call.args();
    long slot = args.integer(2);
    long most = args.integer(3);
    if (slot < 0 || slot >= Slots.COUNT || most < 0) {
      throw CommandException.error("Invalid slot or number of keys");
    }
    long mark = call.reply().mark();
    long count =
        walk(call, slot, most, key -> call.reply().bulk(key.keyAddress(), key.keyLength()));
    call.reply().arrayAt(mark, count);
  }

  /** No index goes by slot, which would cost every key memory. So this looks at them all. */
  private static long walk(Call call, long slot, long most, Consumer<Entry> visitor) {
    long[] count = {0};
    Consumer<Entry> filter =
        entry -> {
          if (count[0] < most && KeySlot.of(entry.keyAddress(), entry.keyLength()) == slot) {
            count[0]++;
            visitor.accept(entry);
          }
        };
    long cursor = 0;
    do {
      cursor = call.keyspace().databases().scan(0, cursor, filter);
      call.step();
    } while (cursor != 0 && count[0] < most);
    return count[0];
  }
}
