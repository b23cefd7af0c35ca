package io.holdfast.ops.config;

/** An amount of memory. */
public record Size(long bytes) {}
