/** How every section measures: warming up, taking turns, and racing servers under one load. */
@NullMarked
package io.holdfast.benchmarks.measure;

import org.jspecify.annotations.NullMarked;
