/**
 * What an application names: {@link ShardDriver} for {@code jdbc:shard:} URLs, and the data sources. They find or open
 * a cluster and hand out connections to it; everything else is in the packages below.
 */
@NullMarked
package io.shardjdbc;

import org.jspecify.annotations.NullMarked;
