/** The ACL command. */
@NullMarked
package io.holdfast.node.commands.acl;

import org.jspecify.annotations.NullMarked;
