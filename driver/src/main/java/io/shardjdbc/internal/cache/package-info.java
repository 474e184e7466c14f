/**
 * Cached results and counters, and what keeps them fresh. Start reading at {@link Caching}, then {@link Versions}. Uses
 * {@code session}, {@code commit}, {@code catalog} and {@code policy}, and reaches Redis through {@code spi} alone.
 */
@NullMarked
package io.shardjdbc.internal.cache;

import org.jspecify.annotations.NullMarked;
