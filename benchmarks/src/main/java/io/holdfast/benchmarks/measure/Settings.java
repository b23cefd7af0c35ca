package io.holdfast.benchmarks.measure;

import java.time.Duration;
import java.util.regex.Pattern;

/**
 * What the command line chose.
 *
 * @param rows only rows whose names contain this are measured
 * @param scale multiplies the numbers of keys, and the lengths of long runs
 * @param round the length of one turn at a throughput row
 * @param alone whether to leave the peers out
 */
public record Settings(Pattern rows, double scale, Duration round, boolean alone) {}
