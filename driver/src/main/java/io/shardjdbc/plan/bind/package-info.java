/**
 * What a statement means, as far as sharding needs to know: which table and column each name is
 * ({@link io.shardjdbc.plan.bind.Bound}), which rows cannot matter ({@link io.shardjdbc.plan.bind.Facts}), and which
 * blocks can run shard by shard ({@link io.shardjdbc.plan.bind.Locality}). When in doubt, each answers "unknown".
 */
@NullMarked
package io.shardjdbc.plan.bind;

import org.jspecify.annotations.NullMarked;
