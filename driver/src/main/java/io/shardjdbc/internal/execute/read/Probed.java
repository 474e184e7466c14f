package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.dialect.query.QueryDialect.UnionEffect;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.plan.Probe;
import io.shardjdbc.internal.plan.Slice;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Columns;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;

/**
 * What a {@link Probe} tells of a query: the labels and types that one database would give, and what a union of shards
 * would do to them.
 *
 * @param zeroFilled the tables with a column whose text a union could take the zeros off
 */
record Probed(Columns columns, UnionEffect union, List<Source> zeroFilled) {
    /** Throws the error that one database would give. */
    static Probed of(StatementRun run, Locator locator, Probe probe) throws SQLException {
        return run.compiled.remember(probe, probe.fixed(), Probed.class, () -> {
            Placement sample = locator.sample();
            Sql sql = new Sql().add(probe.sql(), run, sample);
            Columns columns = NodeSender.probe(run, sample.node, sql, rows -> Columns.copyOf(rows.getMetaData()));
            List<Source> zeroFilled = run.plan().direct().tables().stream()
                    .filter(Probed::hasZeroFilled)
                    .toList();
            return new Probed(columns, run.cluster.dialect.unionEffect(columns, run.tokens.syntax()), zeroFilled);
        });
    }

    private static boolean hasZeroFilled(Source source) {
        return source.table().columns().stream()
                .anyMatch(column -> column.type().isZeroFilled());
    }

    /** Whether each of the slice's shards needs a query of its own. */
    boolean unionAlters(Slice slice) {
        return union != UnionEffect.NONE || !Collections.disjoint(zeroFilled, slice.tables());
    }
}
