package io.holdfast.sentinel.commands;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Glob;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.control.ClusterView;
import io.holdfast.sentinel.control.ControlLoop;
import io.holdfast.sentinel.core.Request;
import io.holdfast.sentinel.core.ShardView;
import io.holdfast.sentinel.server.Command;
import io.holdfast.sentinel.server.CommandException;
import io.holdfast.sentinel.server.CommandTable;
import io.holdfast.sentinel.server.Session;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Redis Sentinel's commands. A shard's name is its master name. */
public final class SentinelCommands {
  private final ControlLoop control;
  private final Duration downAfter;

  public SentinelCommands(ControlLoop control, Duration downAfter) {
    this.control = control;
    this.downAfter = downAfter;
  }

  public List<Command> all() {
    return List.of(
        new Command("role", 1, this::role),
        new Command("sentinel|get-master-addr-by-name", 3, this::masterAddress).needingCurrentMap(),
        new Command("sentinel|masters", 2, this::masters).needingCurrentMap(),
        new Command("sentinel|master", 3, this::master).needingCurrentMap(),
        new Command("sentinel|replicas", 3, this::replicas).needingCurrentMap(),
        new Command("sentinel|slaves", 3, this::replicas).needingCurrentMap(),
        new Command("sentinel|sentinels", 3, this::sentinels),
        new Command("sentinel|ckquorum", 3, this::checkQuorum),
        new Command("sentinel|failover", 3, Command.Access.PASSWORD, this::failover),
        new Command("sentinel|config", -4, this::config),
        new Command("sentinel|myid", 2, (s, _) -> s.reply(control.view().roster().self().id())));
  }

  private void role(Session session, List<String> args) {
    session.reply(Resp.array("sentinel", control.view().health().shards().keySet()));
  }

  private void masterAddress(Session session, List<String> args) {
    ShardView shard = control.view().health().shards().get(args.getFirst());
    if (shard == null) {
      session.reply(Resp.Nil.ARRAY);
    } else {
      Address master = shard.shard().masterNode().address();
      session.reply(Resp.array(master.host(), Integer.toString(master.port())));
    }
  }

  private void masters(Session session, List<String> args) {
    InstanceFields now = instances();
    session.reply(now.view().health().shards().values().stream().map(now::describeMaster).toList());
  }

  private void master(Session session, List<String> args) {
    InstanceFields now = instances();
    session.reply(now.describeMaster(shard(now.view(), args)));
  }

  private void replicas(Session session, List<String> args) {
    InstanceFields now = instances();
    session.reply(now.describeReplicas(shard(now.view(), args)));
  }

  private void sentinels(Session session, List<String> args) {
    InstanceFields now = instances();
    shard(now.view(), args);
    session.reply(now.describeSentinels());
  }

  private void checkQuorum(Session session, List<String> args) {
    ClusterView view = control.view();
    shard(view, args);
    long usable = view.voters().stream().filter(voter -> !voter.down()).count();
    if (usable < view.quorum() || view.roster().waiting() != null) {
      throw new CommandException(
          "NOQUORUM "
              + usable
              + " usable Sentinels. Not enough available Sentinels to reach the majority and"
              + " authorize a failover");
    }
    session.reply(
        new Resp.Simple(
            "OK "
                + usable
                + " usable Sentinels. Quorum and failover authorization can be reached"));
  }

  private void failover(Session session, List<String> args) {
    session.replyWhenDone(control.request(new Request.Failover(args.getFirst(), null, false)));
  }

  private void config(Session session, List<String> args) {
    if (!args.getFirst().equalsIgnoreCase("get")) {
      throw new CommandException("ERR only SENTINEL CONFIG GET is supported; see HOLDFAST SET");
    }
    List<Glob> patterns = args.stream().skip(1).map(CommandTable::lower).map(Glob::new).toList();
    Map<String, String> settings = new TreeMap<>(control.view().state().map().settings());
    settings.keySet().removeIf(name -> ClusterSetting.named(name).isEmpty());
    settings.keySet().removeIf(name -> patterns.stream().noneMatch(glob -> glob.matches(name)));
    session.reply(settings);
  }

  private InstanceFields instances() {
    return new InstanceFields(control.view(), downAfter);
  }

  private static ShardView shard(ClusterView view, List<String> args) {
    ShardView shard = view.health().shards().get(args.getFirst());
    if (shard == null) {
      throw new CommandException("ERR No such master with that name");
    }
    return shard;
  }
}
