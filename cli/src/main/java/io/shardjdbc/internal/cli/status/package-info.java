/**
 * The {@code status} command. It only reads, and reports a node that is down instead of failing on it.
 */
@NullMarked
package io.shardjdbc.internal.cli.status;

import org.jspecify.annotations.NullMarked;
