package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.plan.bind.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commonest route, which costs a statement only the rule's arithmetic: one value gives the shard of every table. */
public record PointRoute(Table table, Operand key) {
    static @Nullable PointRoute of(List<Source> tables, List<Filter> filters) {
        PointRoute point = null;
        for (Source source : tables.stream().filter(Source::isSharded).toList()) {
            Table table = source.table();
            Filter.OneOf keys = filters.get(source.index()).listed();
            if (keys == null
                    || keys.values().size() != 1
                    || table.layout().isOpenEnded()
                    || !table.rule().findsRows()) {
                return null;
            }
            if (point != null && !(point.key.equals(keys.values().get(0)) && table.colocatedWith(point.table))) {
                return null;
            }
            point = new PointRoute(table, keys.values().get(0));
        }
        for (Source source : tables) {
            if (point != null && !source.table().nodes().containsAll(point.table.nodes())) {
                return null;
            }
        }
        return point;
    }
}
