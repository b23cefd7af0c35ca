package io.holdfast.client;

/**
 * Every typed command, as a future. With several shards, the keys of a command that is not said to
 * be split must share a slot: give them the same <code>{tag}</code>.
 *
 * @param <V> the type of the values
 */
public interface AsyncCommands<V>
    extends AsyncKeyCommands<V>,
        AsyncStringCommands<V>,
        AsyncBitCommands<V>,
        AsyncHashCommands<V>,
        AsyncHashExpiryCommands<V>,
        AsyncListCommands<V>,
        AsyncSetCommands<V>,
        AsyncSortedSetCommands<V>,
        AsyncSortedSetRangeCommands<V>,
        AsyncStreamCommands<V>,
        AsyncStreamGroupCommands<V>,
        AsyncGeoCommands<V>,
        AsyncScriptCommands<V>,
        AsyncGeneralCommands<V> {}
