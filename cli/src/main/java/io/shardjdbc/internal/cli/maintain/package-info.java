/** The {@code maintain} command: one pass of the work that running drivers also do in the background. */
@NullMarked
package io.shardjdbc.internal.cli.maintain;

import org.jspecify.annotations.NullMarked;
