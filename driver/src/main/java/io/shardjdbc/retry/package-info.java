/** What {@link io.shardjdbc.ShardConnection} gives against repeated requests. */
@NullMarked
package io.shardjdbc.retry;

import org.jspecify.annotations.NullMarked;
