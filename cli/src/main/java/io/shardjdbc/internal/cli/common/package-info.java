/** Options and output that commands share. Uses {@code tool}; knows no command. */
@NullMarked
package io.shardjdbc.internal.cli.common;

import org.jspecify.annotations.NullMarked;
