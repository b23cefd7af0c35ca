/** A server's HTTP port: health, Prometheus metrics and, on a sentinel, the dashboard. */
@NullMarked
package io.holdfast.ops.web;

import org.jspecify.annotations.NullMarked;
