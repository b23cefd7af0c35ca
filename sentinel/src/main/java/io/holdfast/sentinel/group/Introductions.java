package io.holdfast.sentinel.group;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.netty.channel.EventLoop;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Trades {@link Introduction}s with other sentinels, and keeps the last outcome for each address.
 */
final class Introductions {
  private static final String PURPOSE = "introduction";

  private final EventLoop loop;
  private final LinkDialer dialer;
  private final Supplier<Introduction> own;
  private final Consumer<Introduction> met;
  private final Set<Address> calling = new HashSet<>();
  private final Map<Address, Introduction> answers = new LinkedHashMap<>();
  private final Map<Address, String> failures = new HashMap<>();

  /** {@code met} hears of every sentinel that calls or answers. */
  Introductions(
      EventLoop loop, LinkDialer dialer, Supplier<Introduction> own, Consumer<Introduction> met) {
    this.loop = loop;
    this.dialer = dialer;
    this.own = own;
    this.met = met;
  }

  void acceptFrom(LinkAcceptor acceptor) {
    acceptor.serve(
        PURPOSE,
        loop,
        request -> {
          met.accept(request.opening(Introduction.class));
          request.reply(own.get());
        });
  }

  /** Calls those that are not being called already, and forgets about all other addresses. */
  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled.
  void call(Collection<Address> addresses) {
    answers.keySet().retainAll(addresses);
    failures.keySet().retainAll(addresses);
    Introduction self = own.get();
    for (Address address : addresses) {
      if (address.equals(self.self().address())) {
        answers.put(address, self); // From behind NAT its own address may lead nowhere.
      } else if (calling.add(address)) {
        dialer
            .call(loop, address, PURPOSE, self, Introduction.class)
            .whenComplete(
                (answer, failure) -> {
                  calling.remove(address);
                  if (failure == null) {
                    failures.remove(address);
                    answers.put(address, answer);
                    met.accept(answer);
                  } else {
                    answers.remove(address);
                    failures.put(address, String.valueOf(failure.getMessage()));
                  }
                });
      }
    }
  }

  Map<Address, Introduction> answers() {
    return answers;
  }

  /** A line for each address whose last call failed. */
  List<String> failures() {
    return failures.values().stream().sorted().toList();
  }
}
