/** The rows that need Redis. */
@NullMarked
package io.shardjdbc.benchmark.cache;

import org.jspecify.annotations.NullMarked;
