package io.holdfast.benchmarks.peers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.bench.Requests;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** 1 GB of numbered keys and their values, and what each should hold after it is overwritten. */
final class DataSet {
  private static final int BYTES = 1 << 30;
  private static final byte[] FIRST_KEY = "key:000000000000".getBytes(US_ASCII);
  private static final int KEYS_PER_CHECK = 1000;

  /** Of the keys that were never overwritten, one in this many is read back. */
  private static final int SAMPLED = 16;

  private final byte[] firstValue;
  private final int[] versions;

  DataSet(int valueBytes) {
    firstValue = Requests.value(valueBytes).getBytes(US_ASCII);
    versions = new int[BYTES / (FIRST_KEY.length + valueBytes)];
  }

  int size() {
    return versions.length;
  }

  IntStream keys() {
    return IntStream.range(0, size());
  }

  static byte[] key(int number) {
    byte[] key = FIRST_KEY.clone();
    for (int at = key.length - 1, rest = number; rest > 0; at--, rest /= 10) {
      key[at] = (byte) ('0' + rest % 10);
    }
    return key;
  }

  void fill(Server server) throws IOException {
    Arrays.fill(versions, 0);
    server.fill("SET key:{n} {value}", firstValue.length, 0, size());
  }

  /** The value that the key must hold from now on. */
  byte[] nextValue(int key) {
    versions[key]++;
    return value(key);
  }

  /** Throws unless the server has the last write to each of these keys. */
  void check(ServerConnection server, int[] keys) {
    int[] read = IntStream.of(keys).filter(k -> versions[k] > 0 || k % SAMPLED == 0).toArray();
    for (int first = 0; first < read.length; first += KEYS_PER_CHECK) {
      int[] some = Arrays.copyOfRange(read, first, Math.min(read.length, first + KEYS_PER_CHECK));
      List<Resp> replies =
          server.pipeline(IntStream.of(some).mapToObj(k -> List.of("GET", key(k))).toList());
      for (int i = 0; i < some.length; i++) {
        if (!Arrays.equals(replies.get(i).asBytes(), value(some[i]))) {
          throw new IllegalStateException("key " + some[i] + " lacks its last write");
        }
      }
    }
  }

  private byte[] value(int key) {
    byte[] value = firstValue.clone();
    return versions[key] == 0 ? value : ByteBuffer.wrap(value).putInt(versions[key]).array();
  }
}
