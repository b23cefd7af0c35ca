package io.holdfast.client;

/**
 * What a near cache has done since it was made.
 *
 * @param hits reads that were answered from local memory, counting each key of an {@code mget}
 * @param misses reads that it could have answered, and that went to a server
 * @param invalidations keys that a server reported as changed; a flush counts as one
 * @param bytes about how much memory it holds now
 */
public record NearCacheStats(long hits, long misses, long invalidations, long bytes) {}
