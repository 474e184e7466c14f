/**
 * Columns whose values live in Redis. Start reading at {@link io.shardjdbc.cache.offload.Offload}. Reaches Redis through
 * {@code spi.ValueStore} alone, and parses no SQL.
 */
@NullMarked
package io.shardjdbc.cache.offload;

import org.jspecify.annotations.NullMarked;
