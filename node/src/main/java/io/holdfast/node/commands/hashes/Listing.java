package io.holdfast.node.commands.hashes;

import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Repeats;
import io.holdfast.node.commands.ScanOptions;
import io.holdfast.node.exec.Call;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.hash.Dictionary;

/** Writes many members of a hash or set to a reply: all of them, a sample, or a page of a scan. */
public enum Listing {
  MEMBERS,
  VALUES,
  /** Each member, then its value. */
  BOTH,
  /** The same, as an array of two. */
  PAIRS;

  /** Writes a member chosen at random and leaves the cursor on it, or writes nil. */
  public static void anyMember(Reply reply, Dictionary dictionary) {
    if (dictionary.size() == 0) {
      reply.nil();
    } else {
      dictionary.pickRandom();
      MEMBERS.one(reply, dictionary);
    }
  }

  /** Writes the member at the cursor. */
  public void one(Reply reply, Dictionary dictionary) {
    if (this == PAIRS) {
      reply.array(2);
    }
    if (this != VALUES) {
      reply.bulk(dictionary.member(), dictionary.memberLength());
    }
    if (this != MEMBERS) {
      reply.bulk(dictionary.value(), dictionary.valueLength());
    }
  }

  /** Writes every member, with no header. */
  public void all(Call call, Dictionary dictionary) {
    for (dictionary.rewind(); dictionary.next(); ) {
      another(call, dictionary);
    }
  }

  /** Writes an array of members chosen at random. If the count is negative, they may repeat. */
  public void random(Call call, Dictionary dictionary, long count) {
    long size = dictionary.size();
    long chosen = count < 0 && size > 0 ? -count : Math.clamp(count, 0, size);
    Repeats.expect(call.reply(), chosen, size, () -> all(call, dictionary));
    call.reply().array(chosen * width());
    if (count >= 0) {
      dictionary.sample(chosen, () -> another(call, dictionary));
      return;
    }
    for (long i = 0; i < chosen; i++) {
      dictionary.pickRandom();
      another(call, dictionary);
    }
  }

  /** Answers HSCAN or SSCAN. */
  public void scan(Call call, Dictionary view) {
    ScanOptions.cursor(call.args(), 2);
    Dictionary dictionary = view.at(call.key(1));
    Reply reply = call.reply();
    if (dictionary.size() == 0) {
      ScanOptions.finishEmpty(reply);
      return;
    }
    ScanOptions options = ScanOptions.parse(call, this == BOTH ? Type.HASH : Type.SET);
    Listing listing = options.membersOnly() ? MEMBERS : this;
    long mark = reply.mark();
    long[] written = {0};
    long next =
        dictionary.scan(
            options.position(),
            options.count(),
            () -> {
              if (options.matches(dictionary.member(), dictionary.memberLength())) {
                listing.one(reply, dictionary);
                written[0] += listing.width();
              }
              call.step();
            });
    options.finish(mark, next, written[0]);
  }

  private void another(Call call, Dictionary dictionary) {
    one(call.reply(), dictionary);
    call.step();
  }

  private int width() {
    return this == BOTH ? 2 : 1;
  }
}
