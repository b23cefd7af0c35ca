/**
 * Holdfast as Spring's cache. Setting {@code holdfast.uri} is all that a Spring Boot application
 * needs; any other can make a {@link io.holdfast.spring.HoldfastCacheManager} itself.
 */
@NullMarked
package io.holdfast.spring;

import org.jspecify.annotations.NullMarked;
