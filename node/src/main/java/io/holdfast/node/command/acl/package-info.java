/** Users, what each may do, and the ACL command. Rules are written as in Redis. */
@NullMarked
package io.holdfast.node.command.acl;

import org.jspecify.annotations.NullMarked;
