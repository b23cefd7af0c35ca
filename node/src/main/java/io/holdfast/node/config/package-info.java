/** The settings that CONFIG reads and changes. */
@NullMarked
package io.holdfast.node.config;

import org.jspecify.annotations.NullMarked;
