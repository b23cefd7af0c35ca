/** The verbs that inspect or steer a running cluster, through its sentinels. */
@NullMarked
package io.holdfast.ops.admin;

import org.jspecify.annotations.NullMarked;
