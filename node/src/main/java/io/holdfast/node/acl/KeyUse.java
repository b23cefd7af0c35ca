package io.holdfast.node.acl;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import java.util.Set;

/**
 * Which rights a command needs on each of its keys, for {@code %R~} and {@code %W~} rules. A write
 * that is not named here needs both, since its reply may show what the key held.
 */
final class KeyUse {
  static final int READ = 1;
  static final int WRITE = 2;
  static final int BOTH = READ | WRITE;

  /** Either right will do. */
  private static final int ANY = 0;

  private static final Set<String> SHOW_NO_CONTENT =
      names(
          "exists hexists hlen hstrlen llen scard sismember strlen touch type watch zcard"
              + " memory|usage object|encoding object|freq object|idletime object|refcount");

  private static final Set<String> ONLY_WRITE =
      names(
          "append del expire expireat hdel hmset hset hsetnx linsert lpush lpushx lrem lset ltrim"
              + " mset msetnx persist pexpire pexpireat psetex rpush rpushx sadd setex setnx"
              + " setrange srem unlink zadd zrem zremrangebylex zremrangebyrank zremrangebyscore");

  private static final Set<String> STORE_IN_FIRST =
      names(
          "bitop sdiffstore sinterstore sunionstore zdiffstore zinterstore zrangestore"
              + " zunionstore");

  private static final Set<String> TAKE_FROM_FIRST =
      names("blmove brpoplpush lmove rename renamenx rpoplpush smove");

  private KeyUse() {}

  static int of(Command command, Args args, boolean firstKey) {
    String name = command.name();
    if (!command.is(Flag.WRITE)) {
      return command.is(Flag.MAY_REPLICATE) ? BOTH : SHOW_NO_CONTENT.contains(name) ? ANY : READ;
    } else if (ONLY_WRITE.contains(name)) {
      return WRITE;
    } else if (STORE_IN_FIRST.contains(name)) {
      return firstKey ? WRITE : READ;
    } else if (TAKE_FROM_FIRST.contains(name)) {
      return firstKey ? BOTH : WRITE;
    }
    return switch (name) {
      case "copy", "sort" -> firstKey ? READ : WRITE;
      case "set" -> hasGetOption(args) ? BOTH : WRITE;
      default -> BOTH;
    };
  }

  private static boolean hasGetOption(Args args) {
    for (int i = 3; i < args.count(); i++) {
      if (args.is(i, "get")) {
        return true;
      }
    }
    return false;
  }

  private static Set<String> names(String list) {
    return Set.of(list.split(" "));
  }
}
