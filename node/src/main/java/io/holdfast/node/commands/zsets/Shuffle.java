package io.holdfast.node.commands.zsets;

import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * The numbers below a size in a random order, in constant memory: a Feistel network over the next
 * power of four, applied again until it lands in range (Black and Rogaway, 2002). A random rotation
 * on top makes every number exactly as likely in every place.
 */
final class Shuffle {
  private static final int ROUNDS = 8;

  private final long size;
  private final int halfBits;
  private final long key;
  private final long rotation;

  Shuffle(long size, RandomGenerator random) {
    this.size = size;
    this.halfBits = (Long.SIZE - Long.numberOfLeadingZeros(size) + 1) / 2;
    this.key = random.nextLong();
    this.rotation = random.nextLong(size);
  }

  long get(long place) {
    long number = place;
    do {
      number = permute(number);
    } while (number >= size);
    return (number + rotation) % size;
  }

  private long permute(long number) {
    long mask = (1L << halfBits) - 1;
    long result = number;
    for (int round = 0; round < ROUNDS; round++) {
      long low = result & mask;
      long noise = new SplittableRandom(key + low * ROUNDS + round).nextLong();
      result = low << halfBits | (((result >>> halfBits) ^ noise) & mask);
    }
    return result;
  }
}
