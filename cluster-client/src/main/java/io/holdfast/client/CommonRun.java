package io.holdfast.client;

import static io.holdfast.client.Replies.listOf;

import io.holdfast.protocol.resp.Resp;
import java.util.List;

/**
 * Bytes that two values have in common.
 *
 * @param offset where they start in the first value
 * @param otherOffset where they start in the second
 * @param length how many there are
 */
public record CommonRun(long offset, long otherOffset, long length) {
  static List<CommonRun> allOf(Resp reply) {
    return listOf(CommonRun::of).apply(Replies.field(reply, "matches"));
  }

  private static CommonRun of(Resp match) {
    List<Resp> ends = match.asList().get(0).asList();
    long offset = ends.get(0).asLong();
    long otherOffset = match.asList().get(1).asList().get(0).asLong();
    return new CommonRun(offset, otherOffset, ends.get(1).asLong() - offset + 1);
  }
}
