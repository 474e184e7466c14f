/**
 * Import, backup, restore, verify, adopt and reshard. Start reading at {@link Transfers}, which is all that a caller needs; each has a
 * package below this one. Uses {@code tool} and the driver; knows no command line and no terminal.
 */
@NullMarked
package io.shardjdbc.internal.transfer;

import org.jspecify.annotations.NullMarked;
