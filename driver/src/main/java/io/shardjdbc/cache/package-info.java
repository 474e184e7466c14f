/**
 * Cached results and row counts that are never stale. Start reading at {@code Caching}, then {@link
 * io.shardjdbc.cache.Versions}. The engine calls this package and hands it the work to do on a miss; it reaches Redis
 * through {@code spi} alone, and parses no SQL.
 */
@NullMarked
package io.shardjdbc.cache;

import org.jspecify.annotations.NullMarked;
