/**
 * What a statement means, as far as sharding needs to know: which table and column each name is
 * ({@link Bound}), which rows cannot matter ({@link Facts}), and which
 * blocks can run shard by shard ({@link Locality}). When in doubt, each answers "unknown".
 */
@NullMarked
package io.shardjdbc.internal.plan.bind;

import org.jspecify.annotations.NullMarked;
