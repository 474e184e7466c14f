/** The benchmark's command line and reports. {@link Main} lists all that is measured. */
@NullMarked
package io.shardjdbc.benchmark;

import org.jspecify.annotations.NullMarked;
