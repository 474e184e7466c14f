package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.offload.OffloadDialect;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.ValueFile;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.spi.ValueStore;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Swaps the values of offloaded columns for references, and back. Thread-safe.
 *
 * <p>A value is stored under a fresh key before its row commits, and never changes. So the database alone decides what
 * each transaction sees, and rollbacks, snapshots and crashes need nothing from us but garbage collection. That in turn
 * relies on each reference being written to one row only: a row that is moved or copied is loaded, then stored anew.
 *
 * <p>A column may hold plain values beside references. That keeps existing rows readable, and lets us leave any value
 * that the column would reject or cut to the database, which then does exactly as it always does.
 */
public final class Offload implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Offload.class);

    final Catalog catalog;
    final Transactions transactions;
    final OffloadDialect dialect;
    final StagingDialect staging;
    private final Contents contents;

    private final @Nullable DurableValues durable;

    private Offload(Catalog catalog, Transactions transactions, @Nullable DurableValues durable) {
        this.catalog = catalog;
        this.transactions = transactions;
        this.dialect = OffloadDialect.of(catalog.layout().dialect());
        this.staging = StagingDialect.of(catalog.layout().dialect());
        this.contents = new Contents(dialect);
        this.durable = durable;
    }

    /** For a configuration that offloads nothing. It still refuses tables that hold references. */
    public static Offload without(Catalog catalog, Transactions transactions) {
        return new Offload(catalog, transactions, null);
    }

    public static Offload open(ValueStore store, Catalog catalog, Transactions transactions) throws SQLException {
        if (catalog.layout().tables().stream()
                .allMatch(table -> table.config().offload().isEmpty())) {
            return without(catalog, transactions);
        }
        DurableValues durable = new DurableValues(store, catalog);
        try {
            durable.requireFit();
        } catch (IOException e) {
            LOG.warn("Offloaded columns cannot be read or written until Redis answers: {}", e.getMessage());
        }
        return new Offload(catalog, transactions, durable);
    }

    /** Fails if a column that this configuration does not offload holds references. Ask for every table of a plan. */
    public static void requireListed(Catalog catalog, Table table) throws SQLException {
        for (String name : Direction.noted(catalog, table.name())) {
            Column column = table.column(name);
            if (column != null
                    && !columns(table).contains(column)
                    && Direction.of(catalog, table, column).leavesReferences()) {
                throw Errors.configuration(
                        ("The values of %s.%s are in Redis, but this configuration does not offload it."
                                        + " List it under offload; to stop offloading, first run shard offload --back.")
                                .formatted(table.name(), name));
            }
        }
    }

    /** The table's offloaded columns. */
    public static List<Column> columns(Table table) {
        return table.config().offload().stream()
                .map(name -> Objects.requireNonNull(table.configuredColumn(name)))
                .toList();
    }

    /** What to write to an offloaded column in place of this value. Call inside the write's transaction. */
    public Binding store(Session session, Table table, Column column, Binding value) throws SQLException {
        byte[] reference = referenceTo(value, session, table, column);
        return reference == null ? value : contents.binding(column.type(), reference);
    }

    /** As {@link #store}, for a value in the staging dialect's form. */
    public @Nullable Object storeInTransit(Session session, Table table, Column column, @Nullable Object value)
            throws SQLException {
        if (value == null) {
            return null;
        }
        byte[] reference = referenceTo(Binding.of(dialect.fromTransit(column.type(), value)), session, table, column);
        return reference == null ? value : dialect.toTransit(column.type(), reference);
    }

    /** Copies rows whose values are in the staging dialect's form, with values in place of references. */
    public void loadInTransit(Session session, ValueFile from, ValueFile to, List<OffloadedColumn> at)
            throws SQLException {
        ValueLoader loader = new ValueLoader(durable(), dialect, session, at, true);
        ValueFile.Reader reader = from.reader();
        for (long left = from.size(); left > 0; ) {
            session.checkCancelled();
            List<@Nullable Object[]> page = new ArrayList<>();
            for (; left > 0 && !loader.isFull(); left--) {
                @Nullable Object[] row = Objects.requireNonNull(reader.next()).clone();
                loader.add(row);
                page.add(row);
            }
            loader.load();
            for (@Nullable Object[] row : page) {
                to.add(row);
            }
        }
    }

    /** Takes over a cursor that has references at these positions, and shows their values. */
    public Cursor resolving(Session session, Cursor source, List<OffloadedColumn> at) throws SQLException {
        return new ResolvingCursor(
                source,
                new ValueLoader(durable(), dialect, session, at, false),
                durable().holds.take());
    }

    /** Prepares to move a table's existing values to Redis, or back. */
    public ValueMove move(String table, boolean back) throws SQLException {
        return new ValueMove(this, table, back);
    }

    /** Deletes the values that no row refers to. Returns the lines of a report. */
    public List<String> collectGarbage(boolean dryRun) throws SQLException, IOException {
        return durable == null ? List.of() : new GarbageCollection(this, dryRun).run();
    }

    /**
     * Runs DDL, and notes which offloaded columns it drops: their values are garbage, and a new column of the same name
     * starts afresh. A table that is merely hidden from this account is not seen before, and so is left alone.
     */
    public <T extends @Nullable Object> T changing(Collection<String> tables, Session session, SqlSupplier<T> ddl)
            throws SQLException {
        List<OffloadedColumn> before = new ArrayList<>();
        for (String name : tables) {
            for (String noted : Direction.noted(catalog, name)) {
                Table table = catalog.table(name, session);
                Column column = table == null ? null : table.column(noted);
                if (table != null && column != null) {
                    before.add(OffloadedColumn.inTable(table, column));
                }
            }
        }
        T result = ddl.get();
        if (!before.isEmpty() && catalog.hasUncommittedChanges(session)) {
            session.afterTransaction(() -> forgetDropped(before));
        } else {
            forgetDropped(before);
        }
        return result;
    }

    private void forgetDropped(List<OffloadedColumn> columns) {
        try {
            for (OffloadedColumn target : columns) {
                Table now = table(target.table().name());
                if (now == null || now.column(target.column().name()) == null) {
                    Direction.forget(
                            catalog, target.table().name(), target.column().name());
                }
            }
        } catch (SQLException e) {
            LOG.warn("The values of dropped columns stay in Redis: {}", e.getMessage());
        }
    }

    @Override
    public void close() {
        if (durable != null) {
            durable.holds.close();
        }
    }

    DurableValues durable() {
        return Objects.requireNonNull(durable, "no column is offloaded");
    }

    String quote(Column column) {
        return catalog.layout().syntax().quote(column.name());
    }

    Databases databases() {
        return Databases.committed(catalog.layout());
    }

    @Nullable
    Table table(String name) throws SQLException {
        return catalog.table(name, databases().access());
    }

    /** Streams the rows of a query over one shard, which must show them all. */
    void scan(Shard shard, String selectList, SqlConsumer<ResultSet> action) throws SQLException {
        shard.node().withHelper(connection -> {
            if (dialect.hidesRows(connection, shard.quotedName())) {
                throw Errors.configuration("Row security hides rows of " + shard.name() + ", and so their offloaded"
                        + " values, from this account. Use one that bypasses it.");
            }
            return Queries.anyStreamed(connection, "SELECT " + selectList + " FROM " + shard.quotedName(), row -> {
                action.accept(row);
                return false;
            });
        });
    }

    /** Gives the content a fresh key, and returns the reference to it. */
    byte[] add(Session session, Table table, Column column, byte[] content) throws SQLException {
        ValueReferences references = durable().references;
        String id = references.newId(content.length);
        session.observer(NewValues.class, () -> new NewValues(durable(), catalog))
                .add(table, column, id, content);
        return references.to(id, column.type());
    }

    /** Null if the value goes to the database as it is. */
    private byte @Nullable [] referenceTo(Binding binding, Session session, Table table, Column column)
            throws SQLException {
        Object value = binding.value();
        if (value == null) {
            return null;
        }
        Direction direction = Direction.of(catalog, table, column);
        byte[] content =
                contents.of(binding, value, column.type(), table.nodes().get(0));
        if (content != null && content.length > 0 && (direction == Direction.OUT || direction == Direction.UNUSED)) {
            Direction.OUT.set(catalog, table, column);
            // The application may reuse its array before the transaction commits.
            return add(session, table, column, content == value ? content.clone() : content);
        } else if (durable().references.mayBecomeOne(content != null ? content : value)) {
            throw Errors.refused(("Cannot write this value to %s.%s: it would stay in the database, where it could be"
                            + " taken for a reference to an offloaded value. Change its first characters.")
                    .formatted(table.name(), column.name()));
        }
        return null;
    }
}
