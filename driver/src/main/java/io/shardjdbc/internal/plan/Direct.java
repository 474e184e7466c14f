package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The user's own text, for when every table resolves to one physical table and all are on one node.
 *
 * @param filters for each of the tables, what confines its shard key
 * @param wildest the least predictable kind of function that it calls, aggregates aside
 * @param looksUp whether its filters may take a look-up in an index table
 * @param provesLookUps whether each look-up is for one row, without which the statement gives or changes none
 */
public record Direct(
        List<Source> tables,
        List<Filter> filters,
        @Nullable PointRoute point,
        Template sql,
        boolean needsDefaultNode,
        FunctionKind wildest,
        OffloadedUse offloaded,
        boolean looksUp,
        boolean provesLookUps,
        @Nullable LimitedLock limitedLock) {}
