/** The {@code shard} command. {@link Main} lists the commands, which are in the packages of {@code internal.cli}. */
@NullMarked
package io.shardjdbc.cli;

import org.jspecify.annotations.NullMarked;
