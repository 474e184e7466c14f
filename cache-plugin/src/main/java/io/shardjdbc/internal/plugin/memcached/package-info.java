/** Results in memcached. The only package that uses xmemcached; of the driver it uses {@code spi}. */
@NullMarked
package io.shardjdbc.internal.plugin.memcached;

import org.jspecify.annotations.NullMarked;
