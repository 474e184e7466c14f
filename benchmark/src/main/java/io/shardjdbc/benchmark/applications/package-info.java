/**
 * Whole applications on four nodes, each beside a plain database and ShardingSphere. Start reading at
 * {@link ApplicationRows}. An {@link Application} uses only JDBC, and sends the same SQL to all three.
 */
@NullMarked
package io.shardjdbc.benchmark.applications;

import org.jspecify.annotations.NullMarked;
