/** Resharding. Start reading at {@link Reshard}, then {@link ReshardRun}. Uses {@code bulk}, {@code verify} and the catalog. */
@NullMarked
package io.shardjdbc.internal.transfer.reshard;

import org.jspecify.annotations.NullMarked;
