package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.sql.Template;

/**
 * A query with a limit of no rows. Run on one shard, it gives the database's own errors, labels and types.
 *
 * @param fixed whether the answer is the same whatever is bound, and so can be kept
 */
public record Probe(Template sql, boolean fixed) {}
