package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a block that locks only its first rows does so across shards, where each shard would lock that many: the first
 * rows of all are found without locks and locked by their keys, and the statement is then confined to those keys.
 *
 * @param key picks out a row of {@code source}; its first column is the shard key
 * @param candidates a shard's rows in order: the key, the sort keys, and a last field that is free to number them
 * @param locking the same fields in no order, with the block's lock; conditions can be added
 * @param order ORDER BY over the fields' labels; empty if any rows will do
 * @param steady whether a row's sort keys are the same each time that they are read
 * @param limit null if only a JDBC maximum of rows can limit it
 * @param whole whether the block is the whole of a query, so that such a maximum applies
 * @param skips whether it passes over rows that others have locked
 * @param confined the logical statement, with slots for the keys
 */
public record LimitedLock(
        Source source,
        List<Column> key,
        Stage candidates,
        Stage locking,
        Template order,
        boolean steady,
        Tail.@Nullable Limit limit,
        boolean whole,
        boolean skips,
        Template confined) {}
