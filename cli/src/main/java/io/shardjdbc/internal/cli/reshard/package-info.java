/**
 * The {@code reshard} command. Start reading at {@link Reshard}. Uses {@code bulk} and the catalog.
 */
@NullMarked
package io.shardjdbc.internal.cli.reshard;

import org.jspecify.annotations.NullMarked;
