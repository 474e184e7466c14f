package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A statement that lists tables and leaves their shape alone, such as ANALYZE, VACUUM or GRANT. It runs for each physical
 * table, and for index tables unless it names columns.
 *
 * @param list the tables with commas between them, each perhaps followed by columns
 */
record EachShard(DdlContext context, Span list, List<TableLayout> tables, boolean needsAutocommit) implements Command {

    @Override
    public List<DdlStep> steps(Databases databases) throws SQLException {
        Tokens tokens = context.tokens();
        Layout layout = databases.layout();
        String head = tokens.text(new Span(0, list.from())) + " ";
        String tail = " " + tokens.text(new Span(list.to(), tokens.size()));
        List<DdlStep> steps = new ArrayList<>();
        for (Span item : tokens.split(list, ",")) {
            TokenCursor words = new TokenCursor(tokens, item);
            words.take("ONLY");
            Name name = words.name();
            TableLayout table = name != null && context.isLogical(name) ? layout.configured(context.filed(name)) : null;
            if (table == null || !databases.exists(table.model())) {
                steps.add(new DdlStep(layout.defaultNode(), head + tokens.text(item) + tail));
                continue;
            }
            List<Shard> shards = new ArrayList<>(databases.all(table));
            if (!tokens.hasOutsideBrackets("(") && !words.sees("(")) {
                shards.addAll(new IndexTables(databases).of(table));
            }
            for (Shard shard : shards) {
                steps.add(new DdlStep(
                        shard.node(), (head + shard.qualifiedName() + " " + tokens.text(words.rest()) + tail).strip()));
            }
        }
        return steps;
    }

    /** MySQL reports on each table in rows that begin with its name. Shards that say the same are reported once. */
    @Override
    public void run(RunningDdl change) throws SQLException {
        Set<List<@Nullable Object>> report = new LinkedHashSet<>();
        Columns columns = null;
        for (DdlStep step : steps(change.databases)) {
            StoredRows rows = change.run(step);
            if (rows != null) {
                columns = rows.columns();
                try (Cursor cursor = rows.cursor()) {
                    while (cursor.next()) {
                        @Nullable Object[] row = StoredRows.currentRow(cursor, columns.getColumnCount());
                        String physical = cursor.row().getString(1);
                        String name = physical.substring(physical.indexOf('.') + 1);
                        String logical = change.catalog.logicalName(name);
                        row[0] = logical == null
                                ? physical
                                : change.layout.defaultNode().database() + "." + logical;
                        report.addAll(
                                logical == null && change.catalog.isInternal(name)
                                        ? List.of()
                                        : List.of(Arrays.asList(row)));
                    }
                }
            }
        }
        for (TableLayout table : context.tokens().is(0, "GRANT") ? tables : List.<TableLayout>of()) {
            change.databases.shareIdentity(table);
        }
        change.rows = columns == null ? null : StoredRows.of(columns, List.copyOf(report));
    }
}
