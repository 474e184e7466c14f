/**
 * What the cache plug-in implements: stores for versions, counts, results and offloaded values. Start reading at
 * {@link io.shardjdbc.spi.CachePlugin}. Uses nothing else of the driver, and no JDBC or Redis type crosses it. Every
 * store is thread-safe, and throws {@link java.io.IOException} when its server fails; the call may then still have
 * taken effect.
 */
@NullMarked
package io.shardjdbc.spi;

import org.jspecify.annotations.NullMarked;
