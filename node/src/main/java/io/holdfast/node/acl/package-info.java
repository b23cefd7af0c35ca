/**
 * Users, and what each may do. {@code Rules} are written as in Redis, and worked out once into
 * {@code Permissions}. A node's {@code Users} are a copy of the sentinels', or of a file.
 */
@NullMarked
package io.holdfast.node.acl;

import org.jspecify.annotations.NullMarked;
