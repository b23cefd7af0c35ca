/**
 * A server's HTTP port: health, Prometheus metrics and, on a sentinel, the dashboard. {@code
 * HttpPort} serves a {@code Site}, and {@code Routes} decides who may see what.
 */
@NullMarked
package io.holdfast.ops.web;

import org.jspecify.annotations.NullMarked;
