package io.holdfast.node.commands.acl;

import io.holdfast.node.command.CommandInfo;
import io.holdfast.node.command.CommandTable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * What a rule may name after its + or -. Rules are copied from Valkey and Redis, so their commands
 * count even where Holdfast has none. Any other word is refused, since a misspelt {@code -flushall}
 * would forbid nothing.
 */
final class RuleNames {
  private static final String OF_VALKEY_AND_REDIS =
      """
      acl|load acl|save arcount ardel ardelrange arget argetrange argrep arinfo arinsert
      arlastitems arlen armget armset arnext arop arring arscan arseek arset bgrewriteaof
      client|caching client|getredir client|import-source client|tracking client|trackinginfo
      clusterscan cluster|addslots cluster|addslotsrange cluster|bumpepoch
      cluster|cancelslotmigrations cluster|count-failure-reports cluster|delslots
      cluster|delslotsrange cluster|failover cluster|flushslot cluster|flushslots cluster|forget
      cluster|getslotmigrations cluster|links cluster|meet cluster|migrateslots cluster|migration
      cluster|replicate cluster|reset cluster|saveconfig cluster|set-config-epoch cluster|setslot
      cluster|slot-stats cluster|syncslots commandlog commandlog|get commandlog|help
      commandlog|len commandlog|reset config|rewrite debug delex digest failover fcall fcall_ro
      function|delete function|dump function|help function|kill function|list function|load
      function|restore function|stats geoadd geodist geohash geopos georadius georadius_ro
      georadiusbymember georadiusbymember_ro geosearch geosearchstore hexpire hexpireat
      hexpiretime hgetdel hgetex hotkeys hotkeys|get hotkeys|help hotkeys|reset hotkeys|start
      hotkeys|stop hpersist hpexpire hpexpireat hpexpiretime hpttl hsetex httl increx
      latency|doctor latency|graph lolwut memory|doctor
      memory|malloc-stats memory|purge migrate module module|help module|list
      module|load module|loadex module|unload pfadd pfcount pfdebug pfmerge pfselftest psync
      replconf replicaof restore-asking script|debug sflush slaveof sync trimslots vadd vcard vdim
      vemb vgetattr vinfo vismember vlinks vrandmember vrange vrem vsetattr vsim waitaof xack
      xackdel xadd xautoclaim xcfgset xclaim xdel xdelex xgroup xgroup|create
      xgroup|createconsumer xgroup|delconsumer xgroup|destroy xgroup|help xgroup|setid xidmprecord
      xinfo xinfo|consumers xinfo|groups xinfo|help xinfo|stream xlen xnack xpending xrange xread
      xreadgroup xrevrange xsetid xtrim
      """;

  /** The commands and categories of the modules that come with them. */
  private static final Pattern OF_MODULES =
      Pattern.compile(
          "(json|ft|ts|bf|cf|cms|topk|tdigest)\\.\\w+"
              + "|@(json|search|timeseries|bloom|cuckoo|cms|topk|tdigest|array)");

  private RuleNames() {}

  static Predicate<String> with(CommandTable table) {
    Set<String> names = new HashSet<>(List.of(OF_VALKEY_AND_REDIS.split("\\s+")));
    CommandInfo.CATEGORIES.forEach(category -> names.add("@" + category));
    CommandInfo.rows(table).forEach(row -> names.add(row.name()));
    return name -> names.contains(name) || OF_MODULES.matcher(name).matches();
  }
}
