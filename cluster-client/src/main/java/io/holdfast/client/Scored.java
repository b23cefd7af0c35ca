package io.holdfast.client;

/**
 * A member of a sorted set.
 *
 * @param <V> the type of the member
 * @param member the member
 * @param score its score
 */
public record Scored<V>(V member, double score) {}
