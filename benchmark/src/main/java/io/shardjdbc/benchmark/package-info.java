/** The benchmark's command line and reports. {@link BenchmarkCommand} lists all that is measured. */
@NullMarked
package io.shardjdbc.benchmark;

import org.jspecify.annotations.NullMarked;
