/**
 * Generated ids. {@link Ids} draws them for tables that span shards; {@link LastIds} keeps what one logical connection
 * drew, since its physical connections change between statements. Uses {@code catalog}, {@code session} and what
 * lies below them, and never writes a user's row.
 */
@NullMarked
package io.shardjdbc.internal.ids;

import org.jspecify.annotations.NullMarked;
