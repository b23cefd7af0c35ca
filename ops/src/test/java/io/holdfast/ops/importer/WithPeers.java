package io.holdfast.ops.importer;

import io.holdfast.ops.Servers;
import java.io.IOException;
import org.junit.jupiter.api.Tag;

/** For tests that start real servers beside Holdfast. */
@Tag("peer")
abstract class WithPeers extends Servers {
  Peer valkey(String... settings) throws IOException {
    return peer("valkey/bin/valkey-server", settings);
  }

  Peer peer(String program, String... settings) throws IOException {
    return own(new Peer(program, freshDirectory(), settings));
  }
}
