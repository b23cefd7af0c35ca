package io.holdfast.client;

/**
 * Every typed command. With several shards, the keys of a command that is not said to be split must
 * share a slot: give them the same <code>{tag}</code>.
 *
 * @param <V> the type of the values
 */
public interface Commands<V>
    extends KeyCommands<V>,
        StringCommands<V>,
        BitCommands<V>,
        HashCommands<V>,
        HashExpiryCommands<V>,
        ListCommands<V>,
        SetCommands<V>,
        SortedSetCommands<V>,
        SortedSetRangeCommands<V>,
        StreamCommands<V>,
        StreamGroupCommands<V>,
        GeoCommands<V>,
        ScriptCommands<V>,
        GeneralCommands<V> {}
