/** The commands import, verify, adopt and reshard. They parse options, call {@code Transfers}, and print. */
@NullMarked
package io.shardjdbc.internal.cli.transfer;

import org.jspecify.annotations.NullMarked;
