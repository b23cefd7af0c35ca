/** What is measured: each section of the performance page is one method here. */
@NullMarked
package io.holdfast.benchmarks.sections;

import org.jspecify.annotations.NullMarked;
