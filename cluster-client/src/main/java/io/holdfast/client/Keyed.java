package io.holdfast.client;

/**
 * What a blocking command took.
 *
 * @param <V> the type of the value
 * @param key the key it came from
 * @param value what was taken
 */
public record Keyed<V>(String key, V value) {}
