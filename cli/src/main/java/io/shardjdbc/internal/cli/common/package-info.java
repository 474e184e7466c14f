/** Options and output that commands share. Uses the driver; knows no command. */
@NullMarked
package io.shardjdbc.internal.cli.common;

import org.jspecify.annotations.NullMarked;
