package io.shardjdbc.plan;

import io.shardjdbc.dialect.query.FunctionKind;
import io.shardjdbc.plan.bind.Filter;
import io.shardjdbc.plan.bind.Source;
import io.shardjdbc.sql.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The user's own text, for when every table resolves to one physical table and all are on one node.
 *
 * @param filters for each of the tables, what confines its shard key
 * @param wildest the least predictable kind of function that it calls, aggregates aside
 */
public record Direct(
        List<Source> tables,
        List<Filter> filters,
        @Nullable Point point,
        Template sql,
        boolean needsDefaultNode,
        FunctionKind wildest,
        OffloadedUse offloaded) {}
