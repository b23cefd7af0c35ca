package io.holdfast.sentinel.group;

import io.holdfast.protocol.Address;

/**
 * Where a sentinel is.
 *
 * @param id its Raft id, which goes with its directory
 * @param start greater at each start, so that the newer of two contacts is known
 */
public record Contact(String id, long start, Address address, Address raftAddress) {}
