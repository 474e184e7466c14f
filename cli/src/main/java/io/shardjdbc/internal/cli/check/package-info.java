/** Compares a configuration with the live nodes. Changes no table of the user's. */
@NullMarked
package io.shardjdbc.internal.cli.check;

import org.jspecify.annotations.NullMarked;
