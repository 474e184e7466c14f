/**
 * Wraps the statements on tables that use Redis; no other statement comes here. Start reading at
 * {@link RedisBackedStatement}. Uses {@code cache}, {@code execute} and {@code locate}.
 */
@NullMarked
package io.shardjdbc.internal.execute.redis;

import org.jspecify.annotations.NullMarked;
