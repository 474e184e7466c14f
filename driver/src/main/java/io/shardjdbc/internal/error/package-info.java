/** The SQLStates that the driver raises itself, and the exceptions that carry them. Uses nothing else in the driver. */
@NullMarked
package io.shardjdbc.internal.error;

import org.jspecify.annotations.NullMarked;
