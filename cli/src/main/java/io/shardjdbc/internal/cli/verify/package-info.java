/**
 * The {@code verify} command, and the checks of stored rows that {@code adopt} and {@code reshard} share. Changes no table.
 */
@NullMarked
package io.shardjdbc.internal.cli.verify;

import org.jspecify.annotations.NullMarked;
