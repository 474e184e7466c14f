/** The {@code convert} command. It reads files and connects to nothing. */
@NullMarked
package io.shardjdbc.internal.cli.convert;

import org.jspecify.annotations.NullMarked;
