package io.holdfast.node.forward;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Merge;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Mem;
import io.holdfast.protocol.cluster.Shard;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A command that every shard with slots runs. A move brings a shard all else that it needs. */
final class ShardJoin extends Join {
  /** The length of {@code :0} or {@code :1} with its line end. */
  private static final int TRUTH_BYTES = 4;

  private static final byte[] END = "END\r\n".getBytes(StandardCharsets.US_ASCII);

  ShardJoin(Forwarder forwarder, Request whole, Args args) {
    super(forwarder, whole);
    for (Shard shard : forwarder.routes().owners()) {
      Request part = addPart(args, shard);
      for (int i = 1; i < args.count(); i++) {
        part.addWord(args, i);
      }
    }
  }

  @Override
  void combine(Reply out) {
    if (whole.command().merge() == Merge.LINES) {
      joinLines(out);
    } else if (type() == ':') {
      out.integer(sum());
    } else if (type() != '*') {
      copyAny();
    } else if (whole.command().merge() == Merge.ALL_TRUE) {
      conjoin(out);
    } else {
      concatenate(out);
    }
  }

  /** Most commands have one answer for all. RANDOMKEY's is nil only if every shard's is. */
  private void copyAny() {
    List<Request> found = parts.stream().filter(part -> !isNil(part)).toList();
    List<Request> choice = found.isEmpty() ? parts : found;
    copy(choice.get(ThreadLocalRandom.current().nextInt(choice.size())));
  }

  private void concatenate(Reply out) {
    out.array(sum());
    for (Request part : parts) {
      long elements = nextLine(part.bytes.address(), part);
      out.buffer().append(elements, part.bytes.end() - elements);
    }
  }

  /** An answer that does not end as a listing does is a refusal, and the same from every shard. */
  private void joinLines(Reply out) {
    for (Request part : parts) {
      long lines = part.bytes.size() - END.length;
      if (lines < 0 || !Arrays.equals(END, Mem.toBytes(part.bytes.address() + lines, END.length))) {
        out.buffer().truncate(0);
        copy(part);
        return;
      }
      out.buffer().append(part.bytes.address(), lines);
    }
    out.buffer().append(END);
  }

  private void conjoin(Reply out) {
    long count = number(parts.getFirst().bytes.address(), parts.getFirst());
    out.array(count);
    for (long left = count; left > 0; left--) {
      long back = left * TRUTH_BYTES;
      out.integer(parts.stream().allMatch(part -> number(part.bytes.end() - back, part) == 1));
    }
  }

  private static boolean isNil(Request part) {
    long start = part.bytes.address();
    int type = part.bytes.isEmpty() ? 0 : Mem.getByte(start);
    return type == '_' || (type == '$' && number(start, part) < 0);
  }
}
