/** The stores on Redis, and bulk loading. The only package that uses Jedis; of the driver it uses {@code spi}. */
@NullMarked
package io.shardjdbc.internal.plugin.redis;

import org.jspecify.annotations.NullMarked;
