/**
 * MySQL's client/server protocol: packets, character sets, columns and values. Start reading at {@link Replies}.
 * Knows the driver's cursors, but no user, schema or statement.
 */
@NullMarked
package io.shardjdbc.internal.server.protocol;

import org.jspecify.annotations.NullMarked;
