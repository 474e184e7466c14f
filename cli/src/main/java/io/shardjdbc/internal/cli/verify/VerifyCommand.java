package io.shardjdbc.internal.cli.verify;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.cli.bulk.BulkConnections;
import io.shardjdbc.internal.cli.bulk.BulkSql;
import io.shardjdbc.internal.cli.bulk.PlainDatabase;
import io.shardjdbc.internal.cli.bulk.PlainDatabase.PlainTable;
import io.shardjdbc.internal.cli.bulk.RowFormat;
import io.shardjdbc.internal.cli.bulk.RowSource;
import io.shardjdbc.internal.cli.common.Bars;
import io.shardjdbc.internal.cli.common.BaseCommand;
import io.shardjdbc.internal.cli.common.ConfigOption;
import io.shardjdbc.internal.cli.common.ProgressBar;
import io.shardjdbc.internal.dialect.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        description =
                "Checks placement, index tables and broadcast copies, and compares the rows with a plain database.")
public final class VerifyCommand extends BaseCommand {
    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Option(
            names = "--against",
            paramLabel = "JDBC_URL",
            description = "The plain database. Without it, the shards are only checked against each other.")
    private @Nullable String against;

    @Override
    public Integer call() throws SQLException {
        Findings findings = new Findings(out());
        long tables = 0;
        long compared = 0;
        try (BulkConnections bench = BulkConnections.open(config.load(), config);
                ProgressBar progress = new ProgressBar(err(), "read", ProgressBar.UNKNOWN_TOTAL)) {
            Map<String, Table> sharded = tables(bench);
            for (Table table : sharded.values()) {
                TableChecks checks = new TableChecks(bench, table, findings, progress);
                checks.placement();
                checks.copies();
                checks.indexTables();
                tables++;
            }
            if (against != null) {
                try (PlainDatabase plain = PlainDatabase.open(against, config, bench)) {
                    compared = compareAll(plain, sharded, bench, findings, progress);
                }
            }
        }
        String scope = Bars.count(tables, "table") + (against == null ? "" : " and " + Bars.count(compared, "row"));
        out().println("Checked " + scope + ": "
                + (findings.count() == 0 ? "no differences." : Bars.count(findings.count(), "fault") + "."));
        return findings.count() == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    /** Every table of the logical database, listed or not, by {@link Layout#key}. */
    private static Map<String, Table> tables(BulkConnections bench) throws SQLException {
        Layout layout = bench.layout();
        List<TableLayout> all = new ArrayList<>(layout.tables());
        for (PlainTable table : PlainDatabase.tables(bench.connection(layout.defaultNode()), bench.dialect())) {
            if (layout.ownerOf(table.name()) == null
                    && layout.configured(table.name()) == null
                    && !PlainDatabase.isOwn(table.name())) {
                all.add(layout.of(table.name()));
            }
        }
        Map<String, Table> tables = new LinkedHashMap<>();
        for (TableLayout table : all) {
            bench.requireRecordedLayout(table);
            Table found = bench.peek(table);
            if (found != null) {
                tables.put(layout.key(table.name()), found);
            }
        }
        return tables;
    }

    private long compareAll(
            PlainDatabase plain,
            Map<String, Table> sharded,
            BulkConnections bench,
            Findings findings,
            ProgressBar progress)
            throws SQLException {
        Map<String, Table> unmatched = new LinkedHashMap<>(sharded);
        long compared = 0;
        for (PlainTable source : plain.tables()) {
            Table table = unmatched.remove(bench.layout().key(source.name()));
            if (table != null) {
                compared += compare(plain, source, new TableChecks(bench, table, findings, progress));
            } else if (!PlainDatabase.isOwn(source.name())) {
                findings.add(source.name(), "the table is missing from the shards", List.of());
            }
        }
        for (Table table : unmatched.values()) {
            findings.add(table.name(), "the table is missing from the plain database", List.of());
        }
        return compared;
    }

    private long compare(PlainDatabase plain, PlainTable source, TableChecks checks) throws SQLException {
        Table table = checks.table();
        RowFormat format = plain.format(source);
        RowFormat own = RowFormat.stored(table, checks.bench().dialect());
        if (own.columns().size() != format.columns().size()
                || own.columns().stream().anyMatch(column -> format.indexOf(column) < 0)) {
            checks.findings()
                    .add(
                            table.name(),
                            "the columns differ",
                            List.of("plain: " + format.names(), "shards: " + own.names()));
            return 0;
        }
        String what = "the rows differ from the plain database's";
        RowSource expected = format.scan(plain.connection(), source.from()).shownOn(checks.progress());
        if (table.config().offload().isEmpty()) {
            RowSource actual = checks.bench().rows(format, checks.bench().shards(table.layout()));
            return checks.compare(what, format, expected, actual.shownOn(checks.progress()));
        }
        // The shards hold references to Redis, which only the driver follows.
        try (Connection logical = config.connect()) {
            BulkSql.prepare(logical, plain.dialect());
            RowFormat values = format.with(format.columns().stream()
                    .map(column -> asOffloaded(column, table))
                    .toList());
            String hinted = plain.dialect().quote(table.name()) + " /* shard: with-deleted */ /* shard: primary */";
            return checks.compare(
                    what, values, values.scan(plain.connection(), source.from()), values.scan(logical, hinted));
        }
    }

    /** Text is selected as it is. A cast of an offloaded column would have the driver gather the whole table. */
    private static Column asOffloaded(Column column, Table table) {
        ColumnType type = column.type();
        if (table.config().offload().stream().noneMatch(column.name()::equalsIgnoreCase)) {
            return column;
        }
        ColumnType.Kind bare =
                type.kind() == ColumnType.Kind.BINARY && !type.sql().equals("bytea")
                        ? type.kind()
                        : ColumnType.Kind.TEXT;
        return new Column(
                column.name(),
                column.position(),
                new ColumnType(bare, type.sql(), 0, 0, false, null, null),
                true,
                null,
                null,
                null,
                false);
    }
}
