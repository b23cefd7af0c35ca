/**
 * The verbs that inspect or steer a running cluster. Each is a {@code ClusterVerb}, and reaches the
 * sentinels and nodes through a {@code Cluster}. {@code Health} decides whether the data is safe.
 */
@NullMarked
package io.holdfast.ops.admin;

import org.jspecify.annotations.NullMarked;
