package io.holdfast.ops.dev;

import io.holdfast.protocol.Address;
import java.util.List;
import java.util.Map;

/** A process that {@code dev} means to run: its verb and flags, and the ports that those open. */
record ChildSpec(
    String name, Address address, Map<String, Integer> ports, List<String> arguments) {}
