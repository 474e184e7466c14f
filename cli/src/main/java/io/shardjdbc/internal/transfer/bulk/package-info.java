/**
 * Reads, writes and compares whole physical tables in flat memory, for the commands that move or check rows. It works on
 * connections of its own, beneath the engine, so it is the caller that must keep applications away.
 */
@NullMarked
package io.shardjdbc.internal.transfer.bulk;

import org.jspecify.annotations.NullMarked;
