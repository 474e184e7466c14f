package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.dialect.staging.StagingDialect.Field;
import io.shardjdbc.internal.dialect.staging.StagingDialect.TableScope;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.Footprints;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A connection with tables that last for one statement. Closing it removes them, however the statement ended. */
public final class Workspace implements AutoCloseable {
    private static final String PREFIX =
            "shard_stage_" + UUID.randomUUID().toString().substring(0, 8) + "_";
    private static final AtomicLong NUMBERS = new AtomicLong();
    private static final String NO_RIGHT = "42501";
    private static final int ROWS_PER_INSERT = 10_000;

    /** For a query that reads none of the tables; otherwise see {@link #lease()}. */
    public final Lease lease;

    private final StatementRun run;
    private final StagingDialect staging;
    private final TableScope scope;
    private final Queue<SqlAction> loads = new ArrayDeque<>();

    /** Whether the rows live in a transaction that is rolled back, which keeps them out of the replication log. */
    private final boolean discards;

    private boolean begun;
    private final List<String> tables = new ArrayList<>();

    /** The user's names for the tables and keys here. Longer ones come first, since some begin with others. */
    private final NavigableMap<String, String> names = new TreeMap<>(Comparator.reverseOrder());

    /** On a helper connection if {@code access} is null. */
    Workspace(StatementRun run, Node node, @Nullable Access access) throws SQLException {
        this.run = run;
        this.staging = run.cluster.staging;
        this.discards = access == null && logsRows(run, node);
        this.lease =
                access == null ? run.session.helper(node) : run.session.lease(node, access, Footprints.of(run).writes);
        boolean constrained = access != null
                && run.session.inTransaction()
                && !(run.has(Feature.TEMPORARY_TABLES_BAR_PREPARE) && run.session.keepUnprepared(node));
        this.scope = constrained ? TableScope.TRANSACTION : TableScope.AUTOCOMMIT;
    }

    /** For a scratch table alone, which needs the session only for the functions that the statement calls. */
    public static Workspace forScratch(StatementRun run, Node node) throws SQLException {
        boolean inSession = run.plan().direct().needsDefaultNode()
                || (run.has(Feature.STAGES_IN_TRANSACTION) && !logsRows(run, node));
        return new Workspace(run, node, inSession ? Access.PRIMARY : null);
    }

    /** Whether rows that are staged in the session would reach the node's replication log. */
    static boolean logsRows(StatementRun run, Node node) throws SQLException {
        String query = run.cluster.staging.logsStagedRows();
        return query != null
                && run.compiled.remember(
                        node,
                        true,
                        Boolean.class,
                        () -> run.session.withHelper(
                                node, helper -> "1".equals(Queries.value(helper.connection(), query))));
    }

    /**
     * Call it before a statement that may stage touches any node. If it needs the session's own connection to the
     * default node, that node becomes the transaction's first, where MySQL allows temporary tables.
     */
    public static void reserve(StatementRun run) throws SQLException {
        if (run.has(Feature.RESTRICTS_TEMPORARY_TABLES)
                && run.session.inTransaction()
                && !run.session.isReadOnly()
                && run.plan().direct().needsDefaultNode()) {
            run.session.probe(run.defaultNode(), Access.PRIMARY).close();
        }
    }

    boolean keysLockCatalog() {
        return scope == TableScope.TRANSACTION && run.has(Feature.KEYS_LOCK_CATALOG);
    }

    /** A new name, which errors will show as {@code logical}. It needs no quotes. */
    public String name(String logical) {
        String name = PREFIX + NUMBERS.incrementAndGet();
        names.put(name, logical);
        return name;
    }

    public void create(String table, List<String> definitions) throws SQLException {
        try {
            lease.execute(staging.createTable(table, definitions, scope));
        } catch (SQLException e) {
            if (scope == TableScope.TRANSACTION
                    && run.has(Feature.TEMPORARY_TABLES_BAR_PREPARE)
                    && NO_RIGHT.equals(e.getSQLState())) {
                throw Errors.refused("This statement needs a table for its rows inside a transaction that may be"
                        + " prepared, where PostgreSQL allows no temporary one. Grant CREATE on the schema.");
            }
            throw e;
        }
        tables.add(table);
    }

    /** Makes a table of the rows, with an index on the fields that they are looked up by. */
    String stage(StagedRows rows) throws SQLException {
        List<String> key = rows.stage().primaryKey();
        String table = name(rows.stage().tableNames());
        List<String> definitions = new ArrayList<>();
        for (Field field : rows.fields()) {
            boolean required = field.notNull() || key.contains(field.name());
            definitions.add(field.name() + " " + field.type().declaration() + (required ? " NOT NULL" : " NULL"));
        }
        if (!key.isEmpty()) {
            definitions.add("PRIMARY KEY (" + String.join(", ", key) + ")");
        }
        if (!keysLockCatalog()) {
            definitions.addAll(staging.indexDefinitions(rows.indexed()));
        }
        create(table, definitions);
        load(() -> {
            FetchedRows.inPages(rows.rows(), ROWS_PER_INSERT, page -> insert(table, rows.fields(), page));
            for (String statement : staging.afterLoading(table, rows.indexed())) {
                lease.execute(statement);
            }
        });
        return table;
    }

    /** Fills a table, but in a transaction to discard only once all are made: one that makes a table is logged anyway. */
    public void load(SqlAction load) throws SQLException {
        if (discards) {
            loads.add(load);
        } else {
            load.run();
        }
    }

    /** The connection, with its tables filled. Make no more after this. */
    public Lease lease() throws SQLException {
        if (discards && !begun) {
            begun = true;
            lease.execute("START TRANSACTION");
        }
        while (!loads.isEmpty()) {
            loads.remove().run();
        }
        return lease;
    }

    /** A row may have more values than there are fields. */
    public void insert(String table, List<Field> fields, List<@Nullable Object[]> page) throws SQLException {
        String names = Each.join(fields, ", ", Field::name);
        Sql sql = new Sql(staging.insertAsStored(fields, page) + table + " (" + names + ") ");
        if (run.has(Feature.LOADS_INLINE)) {
            add(staging.inline(fields, page), sql);
        } else {
            for (int row = 0; row < page.size(); row++) {
                sql.add(row == 0 ? "VALUES (" : ", (");
                for (int i = 0; i < fields.size(); i++) {
                    sql.separate(i, ",").value(run.inTransit(fields.get(i).type(), page.get(row)[i]));
                }
                sql.add(")");
            }
        }
        NodeSender.stage(run, lease, sql);
    }

    static void add(StagingDialect.Inline inline, Sql sql) {
        sql.add(inline.sql(), inline.parameters().stream().map(Binding::of).toList());
    }

    /** The error with the user's names in place of ours. */
    public SQLException logical(SQLException raised) {
        SQLException error = staging.explain(raised);
        String original = String.valueOf(error.getMessage());
        String message = original;
        for (Map.Entry<String, String> name : names.entrySet()) {
            message = message.replaceAll(
                    "(?i)" + Pattern.quote(name.getKey()), Matcher.quoteReplacement(name.getValue()));
        }
        return message.equals(original) || error.getSQLState() == null
                ? error
                : Errors.of(message, error.getSQLState(), error.getErrorCode());
    }

    @Override
    public void close() {
        try (lease) {
            if (begun) {
                cleanUp("ROLLBACK");
            }
            for (String table : tables) {
                cleanUp(staging.dropTable(table, scope));
            }
        }
    }

    private void cleanUp(String sql) {
        try {
            lease.execute(sql);
        } catch (SQLException cancelledOrFailed) {
            // After a cancellation the lease runs nothing more, so this goes past it.
            try (Statement statement = lease.connection().createStatement()) {
                statement.execute(sql);
            } catch (SQLException e) {
                // The connection or its transaction is lost, and the table with it.
                lease.failed(e);
            }
        }
    }
}
