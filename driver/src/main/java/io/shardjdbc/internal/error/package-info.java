/**
 * The SQLStates that the driver raises itself, the exceptions that carry them, and {@link Each}, for loops whose steps
 * may throw one. Uses nothing else in the driver.
 */
@NullMarked
package io.shardjdbc.internal.error;

import org.jspecify.annotations.NullMarked;
