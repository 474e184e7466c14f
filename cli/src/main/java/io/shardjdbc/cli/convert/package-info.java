/** The {@code convert} command. It reads files and connects to nothing. */
@NullMarked
package io.shardjdbc.cli.convert;

import org.jspecify.annotations.NullMarked;
