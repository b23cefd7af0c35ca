package io.holdfast.node.commands.geo;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;
import static io.holdfast.protocol.cluster.FormatLevel.SECOND;

import io.holdfast.node.command.Access;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.geo.Query.Syntax;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Local;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.zset.SortedSetValue;
import java.util.function.ObjDoubleConsumer;

/** The GEO commands. */
public final class GeoCommands {
  private static final Keys SOURCE_AND_TARGET =
      Keys.FIRST.and(Query::targetAfter).access(Access.READ, Access.WRITE);
  private static final Keys TARGET_AND_SOURCE = Keys.FIRST_TWO.access(Access.WRITE, Access.READ);

  public static final Family FAMILY =
      new Family(
          "geo",
          new Row("geoadd", -5, Keys.TARGET, GeoCommands::add, WRITE, DENYOOM).since(SECOND),
          reading("geodist", -4, GeoCommands::distance),
          reading("geohash", -2, GeoCommands::hashes),
          reading("geopos", -2, GeoCommands::positions),
          reading("geosearch", -7, search(Syntax.SEARCH, false)),
          reading("georadius_ro", -6, search(Syntax.RADIUS, false)),
          reading("georadiusbymember_ro", -5, search(Syntax.RADIUS_BY_MEMBER, false)),
          storing("geosearchstore", -8, TARGET_AND_SOURCE, Syntax.SEARCH_STORE),
          storing("georadius", -6, SOURCE_AND_TARGET, Syntax.RADIUS),
          storing("georadiusbymember", -5, SOURCE_AND_TARGET, Syntax.RADIUS_BY_MEMBER));

  private static final Local<SortedSetValue> SET = new Local<>(SortedSetValue::new);
  private static final Local<Search> SEARCH = new Local<>(Search::new);

  private GeoCommands() {}

  private static Row reading(String name, int arity, Row.Handler handler) {
    return new Row(name, arity, Keys.FIRST, handler, READONLY).since(SECOND);
  }

  private static Row storing(String name, int arity, Keys keys, Syntax syntax) {
    return new Row(name, arity, keys, search(syntax, true), WRITE, DENYOOM).since(SECOND);
  }

  private static Row.Handler search(Syntax syntax, boolean mayStore) {
    return call -> call.local(SEARCH).run(call, syntax, mayStore);
  }

  private static void add(Call call) {
    Args args = call.args();
    boolean onlyNew = false;
    boolean onlyOld = false;
    boolean countsMoves = false;
    int first = 2;
    for (; first < args.count(); first++) {
      if (args.is(first, "nx")) {
        onlyNew = true;
      } else if (args.is(first, "xx")) {
        onlyOld = true;
      } else if (args.is(first, "ch")) {
        countsMoves = true;
      } else {
        break;
      }
    }
    if (first == args.count() || (args.count() - first) % 3 != 0 || (onlyNew && onlyOld)) {
      throw CommandException.syntax();
    }
    for (int i = first; i < args.count(); i += 3) {
      Places.longitude(args, i); // Every place must be good before any is used.
    }
    Entry entry = call.key(1);
    SortedSetValue set = call.local(SET).at(entry);
    long added = 0;
    long moved = 0;
    for (int i = first; i < args.count(); i += 3) {
      double score = (double) Geohash.of(args.real(i), args.real(i + 1));
      double old = find(set, args, i + 2);
      if (Double.isNaN(old) && !onlyOld) {
        set.add(args.address(i + 2), args.length(i + 2), args.hash(i + 2), score);
        added++;
      } else if (!Double.isNaN(old) && old != score && !onlyNew) {
        set.rescoreFound(args.address(i + 2), args.length(i + 2), score);
        moved++;
      }
      call.step();
    }
    if (added + moved > 0) {
      call.notify(Notice.ZSET, "zadd", entry);
    }
    call.reply().integer(countsMoves ? added + moved : added);
  }

  private static void distance(Call call) {
    Args args = call.args();
    if (args.count() > 5) {
      throw CommandException.syntax();
    }
    double unit = args.count() == 5 ? Places.unit(args, 4) : 1;
    SortedSetValue set = call.local(SET).at(call.key(1));
    double from = find(set, args, 2);
    double to = find(set, args, 3);
    if (Double.isNaN(from) || Double.isNaN(to)) {
      call.reply().nil();
      return;
    }
    double metres =
        Sphere.QUICK.distance(
            Geohash.longitude((long) from),
            Geohash.latitude((long) from),
            Geohash.longitude((long) to),
            Geohash.latitude((long) to));
    Places.writeDistance(call.reply(), metres / unit);
  }

  private static void hashes(Call call) {
    forEachMember(
        call,
        (reply, score) -> {
          if (Double.isNaN(score)) {
            reply.nil();
          } else {
            reply.bulk(Geohash.text((long) score));
          }
        });
  }

  private static void positions(Call call) {
    forEachMember(
        call,
        (reply, score) -> {
          if (Double.isNaN(score)) {
            reply.nilArray();
          } else {
            Places.writeCoordinates(reply, (long) score);
          }
        });
  }

  private static void forEachMember(Call call, ObjDoubleConsumer<Reply> answer) {
    Args args = call.args();
    SortedSetValue set = call.local(SET).at(call.key(1));
    call.reply().array(args.count() - 2L);
    for (int i = 2; i < args.count(); i++) {
      answer.accept(call.reply(), find(set, args, i));
      call.step();
    }
  }

  private static double find(SortedSetValue set, Args args, int i) {
    return set.find(args.address(i), args.length(i), args.hash(i));
  }
}
