package io.shardjdbc.internal.ids;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Counters;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.ids.CounterTable;
import io.shardjdbc.internal.dialect.ids.IdDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.session.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Draws the ids of sharded and broadcast tables from one counter or sequence for each, so that they rise as
 * a plain database's do, whichever process asks. Thread-safe.
 *
 * <p>A draw commits at once on a helper connection: it holds no lock for the caller's transaction, and a rollback
 * leaves a gap.
 */
public final class Ids {
    private static final int MOST_QUEUES = 10_000;

    /** Those who can share a draw. A session's settings decide which ids it may have. */
    private record DrawQueue(String table, Node node, Object settings) {}

    /** A schema change may restart a counter, and a statement that was planned before a move still draws from the old one. */
    private record BlockOrigin(long catalogVersion, Node counter) {}

    private final Catalog catalog;
    private final Nodes nodes;
    private final Node defaultNode;
    final IdDialect dialect;
    private final Map<String, IdBlock> blocks = new ConcurrentHashMap<>();
    final NamedSequences named;
    final IdDrawingObjects drawingObjects;
    private final Map<Node, CounterTable> counters = new ConcurrentHashMap<>();
    private final Cache<DrawQueue, SharedDraws> queues =
            Caffeine.newBuilder().maximumSize(MOST_QUEUES).build();

    public Ids(Catalog catalog, Nodes nodes) throws SQLException {
        this.catalog = catalog;
        this.nodes = nodes;
        this.defaultNode = nodes.defaultNode();
        this.dialect = IdDialect.of(nodes.syntax().dialect());
        this.drawingObjects = new IdDrawingObjects(catalog, dialect);
        this.named = new NamedSequences(catalog.layout(), () -> counters(defaultNode));
    }

    /** The table's next ids, in rising order. */
    public long[] draw(Table table, int count, Session session) throws SQLException {
        if (count == 0) {
            return new long[0];
        }
        TableConfig.AutoId autoId = table.config().autoId();
        if (autoId != null) {
            long[] ids = named.draw(autoId.sequence(), count, table.name(), () -> largestStored(table, false));
            catalog.drew(table.name(), ids[count - 1]);
            return ids;
        }
        int size = table.config().idBlock();
        if (size == 0) {
            return drawShared(table, count, session);
        }
        IdBlock block = blocks.computeIfAbsent(table.name(), name -> new IdBlock());
        BlockOrigin origin = new BlockOrigin(catalog.version(), identity(table).node());
        return block.take(count, origin, () -> drawNow(table, Math.max(size, count), session));
    }

    private long[] drawShared(Table table, int count, Session session) throws SQLException {
        if (dialect.drawsOnCallersConnection() || catalog.hasUncommittedChanges(session)) {
            return drawNow(table, count, session);
        }
        DrawQueue queue = new DrawQueue(table.name(), identity(table).node(), session.stateKey());
        return queues.get(queue, first -> new SharedDraws())
                .draw(count, nodes.ticker(), session::checkCancelled, all -> drawNow(table, all, session));
    }

    private long[] drawNow(Table table, int count, Session session) throws SQLException {
        String sequence = identity(table).sequence();
        long[] ids =
                sequence == null ? fromCounter(table, count, session) : fromSequence(table, sequence, count, session);
        catalog.drew(table.name(), ids[ids.length - 1]);
        return ids;
    }

    private long[] fromCounter(Table table, int count, Session session) throws SQLException {
        Node node = identity(table).node();
        SqlFunction<Connection, long[]> draw = connection -> counters(node).draw(connection, table.name(), count);
        long[] ids = on(node, session, draw);
        while (ids.length == 0) {
            moveAboveRows(table);
            ids = on(node, session, draw);
        }
        return ids;
    }

    private long[] fromSequence(Table table, String sequence, int count, Session session) throws SQLException {
        SqlFunction<Connection, long[]> draw = connection -> dialect.next(connection, sequence, count);
        try {
            return on(defaultNode, session, draw);
        } catch (SQLException e) {
            createIfMissing(table, sequence, e);
            return on(defaultNode, session, draw);
        }
    }

    /** Rows were given ids of the user's choice. Where a plain database's counter would move past them, ours does. */
    public void explicit(Table table, long largest, Session session) throws SQLException {
        Identity identity = identity(table);
        if (table.config().idBlock() > 0) {
            throw Errors.refused(
                    "Cannot give " + table.name() + "." + identity.column().name()
                            + " an explicit value: with id-block, another process may hold that id already."
                            + " Leave the column out, or remove id-block.");
        }
        String sequence = identity.sequence();
        if (table.config().autoId() != null) {
            return;
        }
        if (sequence == null) {
            Node node = identity.node();
            while (!on(node, session, connection -> counters(node).raise(connection, table.name(), largest))) {
                moveAboveRows(table);
            }
        } else if (dialect.drawsOnCallersConnection()
                && !session.on(defaultNode, connection -> dialect.followExplicit(connection, sequence, largest))) {
            movePast(table, sequence, largest);
        }
    }

    /** Makes the next id higher than that of any row, as is needed after rows were loaded behind the driver's back. */
    public void moveAboveRows(Table table) throws SQLException {
        moveAbove(table, 0);
    }

    /** Makes the next id higher than that of any row, and than {@code id}. */
    public void moveAbove(Table table, long id) throws SQLException {
        Identity identity = identity(table);
        String sequence = identity.sequence();
        long largest = Math.max(id, largestStored(table, sequence == null));
        if (sequence == null) {
            new Counters(catalog.layout())
                    .change(identity.node(), (counter, connection) -> counter.start(connection, table.name(), largest));
        } else if (largest > 0) {
            movePast(table, sequence, largest);
        }
        blocks.remove(table.name());
    }

    /** As {@link #moveAbove} for a table that draws from a MyCat sequence, which then skips some more. */
    public void skipNamed(Table table, long id, long more) throws SQLException {
        String sequence = Objects.requireNonNull(table.config().autoId()).sequence();
        named.skip(sequence, Math.max(id, largestStored(table, false)), more);
    }

    private void movePast(Table table, String sequence, long largest) throws SQLException {
        SqlConsumer<Connection> move = connection -> dialect.movePast(connection, sequence, largest);
        try {
            change(move);
        } catch (SQLException e) {
            createIfMissing(table, sequence, e);
            change(move);
        }
    }

    /** Throws the error unless it says that the sequence does not exist. */
    private void createIfMissing(Table table, String sequence, SQLException error) throws SQLException {
        if (!dialect.isMissingSequence(error)) {
            throw error;
        }
        long start = largestStored(table, false) + 1;
        change(connection -> {
            String create = "CREATE SEQUENCE IF NOT EXISTS " + sequence + " START WITH " + start;
            try {
                Queries.execute(connection, create);
            } catch (SQLException perhapsLostARace) {
                // IF NOT EXISTS does not see a sequence that another process is just committing.
                Queries.execute(connection, create);
            }
        });
    }

    /**
     * Sets an AUTO_INCREMENT counter as DDL asks, but never below the rows. A sequence is restarted by its own DDL.
     *
     * @param next {@link Long#MAX_VALUE} also stands for any larger id, so it leaves none to give
     */
    public void restart(Table table, long next) throws SQLException {
        Identity identity = table.identity();
        if (identity != null && identity.sequence() == null && (table.isSharded() || table.isBroadcast())) {
            long largest = largestStored(table, false);
            long last = next == Long.MAX_VALUE ? next : Math.max(largest, next - 1);
            // A table that is being made has had its node chosen since it was read.
            Counters placed = new Counters(catalog.layout());
            placed.change(
                    placed.nodeOf(table.name(), catalog.committedRecords()),
                    (counter, connection) -> counter.set(connection, table.name(), last));
        }
        blocks.remove(table.name());
    }

    private long largestStored(Table table, boolean orCounted) throws SQLException {
        return new StoredIds(catalog, table, identity(table).column(), nodes.syntax()).largest(orCounted);
    }

    /** Made on first use, since naming it needs the node to be up. */
    private CounterTable counters(Node node) throws SQLException {
        return Each.computeIfAbsent(counters, node, first -> new Counters(catalog.layout()).on(node));
    }

    private static Identity identity(Table table) {
        Identity identity = table.identity();
        if (identity == null) {
            throw new IllegalArgumentException(table.name() + " generates no ids");
        }
        return identity;
    }

    private <T> T on(Node node, Session session, SqlFunction<Connection, T> work) throws SQLException {
        // A sequence that the transaction made or restarted is out of any other connection's reach until the commit.
        if (catalog.hasUncommittedChanges(session)) {
            return session.writing(node, work);
        }
        return dialect.drawsOnCallersConnection()
                ? session.on(node, work)
                : session.withHelper(node, lease -> work.apply(lease.connection()));
    }

    private void change(SqlConsumer<Connection> change) throws SQLException {
        defaultNode.withHelper(connection -> {
            change.accept(connection);
            return true;
        });
    }
}
