/**
 * Settings. Each is declared once, as a picocli option of its verb; its environment variable, YAML
 * key, help text and row on the reference page all follow from that declaration.
 */
@NullMarked
package io.holdfast.ops.config;

import org.jspecify.annotations.NullMarked;
