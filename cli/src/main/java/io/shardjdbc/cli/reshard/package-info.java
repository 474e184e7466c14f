/**
 * The {@code reshard} command. Start reading at {@link io.shardjdbc.cli.reshard.Reshard}. Uses {@code bulk} and the catalog.
 */
@NullMarked
package io.shardjdbc.cli.reshard;

import org.jspecify.annotations.NullMarked;
