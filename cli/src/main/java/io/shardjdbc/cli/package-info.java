/** The {@code shard} command. {@link Main} lists the commands, each of which has a package of its own. */
@NullMarked
package io.shardjdbc.cli;

import org.jspecify.annotations.NullMarked;
