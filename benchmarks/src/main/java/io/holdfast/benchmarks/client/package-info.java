/** Compares the Java client with Jedis and Lettuce against one server. */
@NullMarked
package io.holdfast.benchmarks.client;

import org.jspecify.annotations.NullMarked;
