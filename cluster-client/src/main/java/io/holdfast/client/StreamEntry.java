package io.holdfast.client;

import java.util.Map;

/**
 * An entry of a stream.
 *
 * @param <V> the type of the values
 * @param id its id
 * @param fields its fields, in order
 */
public record StreamEntry<V>(String id, Map<String, V> fields) {}
