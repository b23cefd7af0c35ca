package io.holdfast.node;

import io.holdfast.node.command.CommandTable;
import io.holdfast.node.command.Engine;
import io.holdfast.node.command.ExactlyOnce;
import io.holdfast.node.command.PopsInDoubt;
import io.holdfast.node.command.acl.AclCommands;
import io.holdfast.node.command.admin.CommandCommands;
import io.holdfast.node.command.admin.ConfigCommands;
import io.holdfast.node.command.admin.InfoCommands;
import io.holdfast.node.command.admin.StandardParameters;
import io.holdfast.node.command.bits.BitCommands;
import io.holdfast.node.command.connection.ClientCommands;
import io.holdfast.node.command.connection.ConnectionCommands;
import io.holdfast.node.command.hashes.HashCommands;
import io.holdfast.node.command.keys.DatabaseCommands;
import io.holdfast.node.command.keys.ExpiryCommands;
import io.holdfast.node.command.keys.KeyCommands;
import io.holdfast.node.command.keys.ObjectCommands;
import io.holdfast.node.command.lists.ListCommands;
import io.holdfast.node.command.lists.ListPops;
import io.holdfast.node.command.observe.ObservationCommands;
import io.holdfast.node.command.pubsub.PubSubCommands;
import io.holdfast.node.command.sets.SetCommands;
import io.holdfast.node.command.sets.SetOperations;
import io.holdfast.node.command.sort.SortCommands;
import io.holdfast.node.command.strings.CounterCommands;
import io.holdfast.node.command.strings.StringCommands;
import io.holdfast.node.command.strings.SubstringCommands;
import io.holdfast.node.command.transactions.TransactionCommands;
import io.holdfast.node.command.zsets.MemberCommands;
import io.holdfast.node.command.zsets.RangeCommands;
import io.holdfast.node.command.zsets.SortedSetOperations;
import io.holdfast.node.command.zsets.SortedSetPops;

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
    table.add(HashCommands.FAMILY);
    table.add(SetCommands.FAMILY);
    table.add(SetOperations.FAMILY);
    table.add(SortCommands.FAMILY);
    table.add(StringCommands.FAMILY);
    table.add(SubstringCommands.FAMILY);
    table.add(CounterCommands.FAMILY);
    table.add(BitCommands.FAMILY);
    table.add(ClientCommands.FAMILY);
    table.add(CommandCommands.FAMILY);
    table.add(ConfigCommands.FAMILY);
    table.add(InfoCommands.FAMILY);
    InfoCommands.addSections(engine);
    PubSubCommands.install(engine);
    engine.parameters().set("notify-keyspace-events", config.keyspaceEvents());
    ObservationCommands.install(engine);
    StandardParameters.install(engine.parameters(), engine.store(), NodeConfig.LEAST_MEMORY);
    table.add(new TransactionCommands().family());
  }
}
