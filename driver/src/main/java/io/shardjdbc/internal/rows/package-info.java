/**
 * Parameter values and rows apart from any one connection. Start at {@link Binding} (a value on its way to a node) and
 * {@link Cursor} (rows on their way back). Speaks plain JDBC and writes private temporary files; knows nothing of
 * shards or nodes.
 */
@NullMarked
package io.shardjdbc.internal.rows;

import org.jspecify.annotations.NullMarked;
