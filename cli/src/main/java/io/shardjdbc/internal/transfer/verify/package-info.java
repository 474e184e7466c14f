/**
 * Verification, and the checks of stored rows that {@code adopt} and {@code reshard} share. Start reading at
 * {@link Verification}. Uses {@code bulk}, and changes no table.
 */
@NullMarked
package io.shardjdbc.internal.transfer.verify;

import org.jspecify.annotations.NullMarked;
