/**
 * Columns whose values live in Redis. Start reading at {@link Offload}. Reaches Redis through
 * {@code spi.ValueStore} alone, and parses no SQL.
 */
@NullMarked
package io.shardjdbc.internal.cache.offload;

import org.jspecify.annotations.NullMarked;
