package io.holdfast.sentinel;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Glob;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.Command.Refusal;
import io.holdfast.sentinel.core.Request;
import io.holdfast.sentinel.core.ShardView;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Redis Sentinel's commands. A shard's name is its master name. */
final class SentinelCommands {
  private final ControlLoop control;
  private final Duration downAfter;

  SentinelCommands(ControlLoop control, Duration downAfter) {
    this.control = control;
    this.downAfter = downAfter;
  }

  List<Command> all() {
    return List.of(
        new Command("role", 1, this::role),
        new Command("sentinel|get-master-addr-by-name", 3, this::masterAddress),
        new Command("sentinel|masters", 2, this::masters),
        new Command("sentinel|master", 3, this::master),
        new Command("sentinel|replicas", 3, this::replicas),
        new Command("sentinel|slaves", 3, this::replicas),
        new Command("sentinel|sentinels", 3, this::sentinels),
        new Command("sentinel|ckquorum", 3, this::checkQuorum),
        new Command("sentinel|failover", 3, Command.Access.PASSWORD, this::failover),
        new Command("sentinel|config", -4, this::config),
        new Command("sentinel|myid", 2, (s, _) -> s.reply(control.picture().roster().self().id())));
  }

  private void role(Session session, List<String> args) {
    session.reply(Resp.array("sentinel", control.picture().view().shards().keySet()));
  }

  private void masterAddress(Session session, List<String> args) {
    ShardView shard = control.picture().view().shards().get(args.getFirst());
    if (shard == null) {
      session.reply(Resp.Nil.ARRAY);
    } else {
      Address master = shard.shard().masterNode().address();
      session.reply(Resp.array(master.host(), Integer.toString(master.port())));
    }
  }

  private void masters(Session session, List<String> args) {
    Instances now = instances();
    session.reply(
        now.picture().view().shards().values().stream().map(now::describeMaster).toList());
  }

  private void master(Session session, List<String> args) {
    Instances now = instances();
    session.reply(now.describeMaster(shard(now.picture(), args)));
  }

  private void replicas(Session session, List<String> args) {
    Instances now = instances();
    session.reply(now.describeReplicas(shard(now.picture(), args)));
  }

  private void sentinels(Session session, List<String> args) {
    Instances now = instances();
    shard(now.picture(), args);
    session.reply(now.describeSentinels());
  }

  private void checkQuorum(Session session, List<String> args) {
    Picture picture = control.picture();
    shard(picture, args);
    long usable = picture.voters().stream().filter(voter -> !voter.down()).count();
    if (usable < picture.quorum() || picture.roster().waiting() != null) {
      throw new Refusal(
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
      throw new Refusal("ERR only SENTINEL CONFIG GET is supported; see HOLDFAST SET");
    }
    List<Glob> patterns = args.stream().skip(1).map(CommandTable::lower).map(Glob::new).toList();
    Map<String, String> settings =
        new TreeMap<>(control.picture().state().map().withoutUsers().settings());
    settings.keySet().removeIf(name -> patterns.stream().noneMatch(glob -> glob.matches(name)));
    session.reply(settings);
  }

  private Instances instances() {
    return new Instances(control.picture(), downAfter);
  }

  private static ShardView shard(Picture picture, List<String> args) {
    ShardView shard = picture.view().shards().get(args.getFirst());
    if (shard == null) {
      throw new Refusal("ERR No such master with that name");
    }
    return shard;
  }
}
