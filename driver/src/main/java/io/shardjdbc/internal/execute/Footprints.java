package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Footprint;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Works out a statement's {@link Footprint}, once for each plan. */
public final class Footprints {
    private Footprints() {}

    /** The table as {@link TableBits}. */
    public static long of(Table table) {
        return table.layout().isLocal() ? TableBits.LOCAL : TableBits.named(table.name());
    }

    public static Footprint of(StatementRun run) throws SQLException {
        Footprint known = run.compiled.footprint;
        if (known == null) {
            known = run.compiled.plan == null ? ofUnplanned(run) : ofPlan(run, run.plan());
            run.compiled.footprint = known;
        }
        return known;
    }

    /** Such a text names no table but those of the default node, if any. */
    private static Footprint ofUnplanned(StatementRun run) {
        boolean mayRead = run.compiled.access == Access.WRITE
                || run.tokens.all().anyMatch(at -> run.tokens.isAny(at, "FROM", "TABLE"));
        return new Footprint(mayRead ? TableBits.LOCAL : TableBits.NONE, TableBits.LOCAL, Map.of());
    }

    private static Footprint ofPlan(StatementRun run, Plan plan) throws SQLException {
        // A function may read or write any table that it can name.
        boolean calls = run.compiled.effects.callsUnknown();
        long reads = calls ? TableBits.LOCAL : TableBits.NONE;
        Map<Node, List<Shard>> tablesByNode = new HashMap<>();
        for (Source source : plan.direct().tables()) {
            Table table = source.table();
            boolean onlyAdded = plan instanceof Insertion insertion
                    && insertion.conflicts() == Insertion.OnConflict.FAIL
                    && source.equals(insertion.target());
            reads |= onlyAdded ? TableBits.NONE : table.isView() ? TableBits.ALL : of(table);
            for (Node node : table.nodes()) {
                tablesByNode.computeIfAbsent(node, first -> new ArrayList<>()).add(table.prototype(node));
            }
        }
        long writes = calls ? TableBits.ALL : TableBits.NONE;
        Set<String> reached = new HashSet<>();
        for (Source target : plan.targets()) {
            boolean cascades =
                    !(plan instanceof Insertion insertion && insertion.conflicts() == Insertion.OnConflict.FAIL);
            writes |= written(run, target.table(), cascades, reached);
        }
        return new Footprint(reads, writes, tablesByNode);
    }

    /** The table, and all that a write to it may change. */
    private static long written(StatementRun run, Table table, boolean cascades, Set<String> reached)
            throws SQLException {
        if (table.hasTriggers() || table.isView()) {
            return TableBits.ALL;
        }
        long tables = of(table);
        for (ForeignKey key : table.referencedBy()) {
            if (cascades && key.changesChildren() && reached.add(key.child())) {
                Table child = run.cluster.catalog().table(key.child(), run.session);
                tables |= child == null ? TableBits.ALL : written(run, child, true, reached);
            }
        }
        return tables;
    }
}
