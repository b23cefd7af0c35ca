package io.holdfast.node;

import io.holdfast.node.command.CommandTable;
import io.holdfast.node.commands.acl.AclCommands;
import io.holdfast.node.commands.admin.CommandCommands;
import io.holdfast.node.commands.admin.ConfigCommands;
import io.holdfast.node.commands.admin.InfoCommands;
import io.holdfast.node.commands.admin.MemoryCommands;
import io.holdfast.node.commands.admin.StandardParameters;
import io.holdfast.node.commands.bits.BitCommands;
import io.holdfast.node.commands.connection.ClientCommands;
import io.holdfast.node.commands.connection.ConnectionCommands;
import io.holdfast.node.commands.geo.GeoCommands;
import io.holdfast.node.commands.hashes.FieldExpiryCommands;
import io.holdfast.node.commands.hashes.HashCommands;
import io.holdfast.node.commands.hyperloglog.HyperLogLogCommands;
import io.holdfast.node.commands.keys.DatabaseCommands;
import io.holdfast.node.commands.keys.DumpCommands;
import io.holdfast.node.commands.keys.ExpiryCommands;
import io.holdfast.node.commands.keys.KeyCommands;
import io.holdfast.node.commands.keys.ObjectCommands;
import io.holdfast.node.commands.lists.ListCommands;
import io.holdfast.node.commands.lists.ListPops;
import io.holdfast.node.commands.observe.ObservationCommands;
import io.holdfast.node.commands.observe.TopCommands;
import io.holdfast.node.commands.pubsub.PubSubCommands;
import io.holdfast.node.commands.sets.SetCommands;
import io.holdfast.node.commands.sets.SetOperations;
import io.holdfast.node.commands.sort.SortCommands;
import io.holdfast.node.commands.streams.StreamCommands;
import io.holdfast.node.commands.strings.CounterCommands;
import io.holdfast.node.commands.strings.StringCommands;
import io.holdfast.node.commands.strings.SubstringCommands;
import io.holdfast.node.commands.tracking.TrackingCommands;
import io.holdfast.node.commands.transactions.TransactionCommands;
import io.holdfast.node.commands.zsets.MemberCommands;
import io.holdfast.node.commands.zsets.RangeCommands;
import io.holdfast.node.commands.zsets.SortedSetOperations;
import io.holdfast.node.commands.zsets.SortedSetPops;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.ExactlyOnce;
import io.holdfast.node.exec.PopsInDoubt;

/** Fills the command table. A new family of commands is one line here. */
final class Commands {
  private Commands() {}

  static void install(Engine engine, NodeConfig config) {
    CommandTable table = engine.table();
    table.add(ExactlyOnce.FAMILY);
    table.add(ListCommands.FAMILY);
    table.add(ListPops.FAMILY);
    table.add(PopsInDoubt.FAMILY);
    table.add(MemberCommands.FAMILY);
    table.add(RangeCommands.FAMILY);
    table.add(SortedSetPops.FAMILY);
    table.add(SortedSetOperations.FAMILY);
    table.add(new ConnectionCommands(config.credentials()).family());
    table.add(new AclCommands(config.credentials()).family());
    table.add(KeyCommands.FAMILY);
    table.add(ExpiryCommands.FAMILY);
    table.add(DatabaseCommands.FAMILY);
    table.add(ObjectCommands.FAMILY);
    table.add(DumpCommands.FAMILY);
    table.add(HashCommands.FAMILY);
    table.add(FieldExpiryCommands.FAMILY);
    table.add(SetCommands.FAMILY);
    table.add(SetOperations.FAMILY);
    table.add(SortCommands.FAMILY);
    StreamCommands.install(table);
    table.add(StringCommands.FAMILY);
    table.add(SubstringCommands.FAMILY);
    table.add(CounterCommands.FAMILY);
    table.add(BitCommands.FAMILY);
    table.add(new HyperLogLogCommands(engine).family());
    table.add(GeoCommands.FAMILY);
    table.add(ClientCommands.FAMILY);
    table.add(CommandCommands.FAMILY);
    table.add(ConfigCommands.FAMILY);
    table.add(InfoCommands.FAMILY);
    table.add(MemoryCommands.FAMILY);
    InfoCommands.addSections(engine);
    PubSubCommands.install(engine);
    TrackingCommands.install(engine);
    engine.parameters().set("notify-keyspace-events", config.keyspaceEvents());
    ObservationCommands.install(engine);
    TopCommands.install(engine);
    StandardParameters.install(engine.parameters(), engine.store(), NodeConfig.LEAST_MEMORY);
    table.add(new TransactionCommands().family());
  }
}
