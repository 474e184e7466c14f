/** Wraps the statements on tables that use Redis. Start reading at {@link RedisBackedStatement}. */
@NullMarked
package io.shardjdbc.internal.execute.redis;

import org.jspecify.annotations.NullMarked;
