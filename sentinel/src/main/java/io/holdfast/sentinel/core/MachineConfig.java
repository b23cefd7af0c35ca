package io.holdfast.sentinel.core;

import io.holdfast.protocol.Address;
import java.time.Duration;

/**
 * What a sentinel starts with.
 *
 * @param self its announced address, as it appears in {@link SentinelEvent.Group}
 * @param newClusterId a random id, used only if this sentinel founds the cluster
 */
public record MachineConfig(Address self, Duration downAfter, String newClusterId) {}
