package io.shardjdbc.internal.advise.survey;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.bulk.SurveyDialect;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowSource;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A plain database's tables, and samples of their rows. */
public final class Survey {
    /** A table that is said to be smaller is counted, since statistics may be stale or missing. */
    private static final long MOST_COUNTED = 200_000;

    private static final long SAMPLE_ROWS = 20_000;

    private final PlainDatabase plain;
    private final Map<String, SourceTable> tables = new LinkedHashMap<>();
    private final List<ForeignKey> foreignKeys;

    /** The database's layout lists no table. */
    public Survey(PlainDatabase plain, OtherSchemas others) throws SQLException {
        this.plain = plain;
        Layout layout = plain.layout();
        Inspector inspector = plain.inspector().including(others);
        for (PlainTable table : PlainTable.list(plain.connection(), plain.dialect(), others)) {
            TableShape shape = PlainDatabase.isOwn(table.name()) ? null : inspector.shape(table.name());
            if (shape != null) {
                TableLayout whole = layout.of(table.name());
                Table unlisted =
                        new TableAssembler(Databases.committed(layout)).of(whole, whole.model(), shape, Records.NONE);
                tables.put(layout.key(table.name()), new SourceTable(table, unlisted, count(table)));
            }
        }
        if (tables.isEmpty()) {
            throw Errors.refused(
                    "The database " + plain.connection().getCatalog() + " has no tables that this account can see.");
        }
        this.foreignKeys = inspector.referencesFrom(Each.map(tables.values(), SourceTable::name));
    }

    private long count(PlainTable table) throws SQLException {
        return table.estimatedRows() > MOST_COUNTED
                ? table.estimatedRows()
                : Queries.row(
                        plain.connection(),
                        "SELECT COUNT(*) FROM " + table.from() + " shard_sample",
                        row -> row.getLong(1));
    }

    public List<SourceTable> tables() {
        return List.copyOf(tables.values());
    }

    public @Nullable SourceTable table(String name) {
        return tables.get(plain.layout().key(name));
    }

    List<ForeignKey> foreignKeys() {
        return foreignKeys;
    }

    PlainDatabase plain() {
        return plain;
    }

    /** The columns' values, in transit, for all rows of a small table or some of a large one. */
    public RowSource sample(SourceTable table, List<Column> columns) {
        String from = new SurveyDialect(plain.dialect()).sample(table.plain().from(), table.rows(), SAMPLE_ROWS);
        return new RowFormat(plain.dialect(), columns).scan(plain.connection(), from);
    }
}
