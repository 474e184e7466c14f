package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Pool;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;

/**
 * A node's {@code shard_catalog} table. Each write gives its row a random revision, and the catalog's version is the sum
 * of them: a single counter would make every transaction with DDL wait for every other.
 */
public record RecordStore(Databases databases, Node node) {

    void create() throws SQLException {
        SchemaDialect ddl = databases.ddl();
        databases.createOwn(
                node,
                databases.layout().catalogTable(),
                "SELECT",
                "kind %s NOT NULL, name %s NOT NULL, content %s NOT NULL, revision BIGINT NOT NULL, CONSTRAINT %s_pkey PRIMARY KEY (kind, name)"
                        .formatted(
                                ddl.exactText(20),
                                ddl.exactText(200),
                                ddl.exactText(0),
                                databases.layout().catalogTable()));
    }

    long token() throws SQLException {
        return databases.number(node, "SELECT SUM(revision) FROM " + table());
    }

    public Records read() throws SQLException {
        String sql = "SELECT kind, name, content, revision FROM " + table();
        return databases.access().on(node, connection -> {
            Map<String, Map<String, Fields>> byKind = new HashMap<>();
            LongAdder token = new LongAdder();
            LongAdder callsToken = new LongAdder();
            Map<String, Long> epochs = new HashMap<>();
            Queries.forEach(connection, sql, row -> {
                Fields content = Fields.decode(row.getString(3));
                byKind.computeIfAbsent(row.getString(1), kind -> new TreeMap<>())
                        .put(row.getString(2), content);
                token.add(row.getLong(4));
                if (row.getString(1).equals(RecordKind.CALL.stored())) {
                    callsToken.add(row.getLong(4));
                } else if (row.getString(1).equals(RecordKind.EPOCH.stored())) {
                    epochs.put(row.getString(2), row.getLong(4));
                }
            });
            return new Records(token.sum(), callsToken.sum(), epochs, byKind);
        });
    }

    /** Those of any node, over a connection to it. None if it has not been marked. */
    public static Records readOn(Layout layout, Node node, Connection connection) throws SQLException {
        return new RecordStore(Databases.on(layout, node, connection), node).readIfThere();
    }

    /** None if the cluster has not been founded, or the account may not read them. */
    Records readIfThere() throws SQLException {
        try {
            return read();
        } catch (SQLException e) {
            if (databases.ddl().isMissingObject(e) || databases.ddl().isDenied(e)) {
                return Records.NONE;
            }
            throw e;
        }
    }

    public void put(RecordKind kind, String name, Fields fields) throws SQLException {
        String update = "UPDATE %s SET content = ?, revision = ? WHERE kind = ? AND name = ?";
        updateOrInsert(
                () -> write(update, fields.encode(), revision(), kind.stored(), name),
                () -> insert(kind, name, fields));
    }

    /**
     * Writes a record unless it has a higher revision already. This is nothing that a replica's readers must see, so it does not
     * count as a write to the node.
     */
    public static void put(
            Layout layout, Node node, Connection connection, RecordKind kind, String name, Fields fields, long revision)
            throws SQLException {
        String table = node.qualify(layout.catalogTable());
        String update =
                "UPDATE " + table + " SET content = ?, revision = ? WHERE kind = ? AND name = ? AND revision <= ?";
        String insert = "INSERT INTO " + table + " (kind, name, content, revision) VALUES (?, ?, ?, ?)";
        String content = fields.encode();
        new RecordStore(Databases.committed(layout), node)
                .updateOrInsert(
                        () -> Queries.update(connection, update, content, revision, kind.stored(), name, revision),
                        () -> Queries.update(connection, insert, kind.stored(), name, content, revision));
    }

    /** Another process may insert the same record meanwhile. */
    private void updateOrInsert(SqlSupplier<Integer> update, SqlAction insert) throws SQLException {
        if (update.get() == 0) {
            try {
                insert.run();
            } catch (SQLException e) {
                if (!SqlState.isIn(e, "23") || databases.access().inTransaction()) {
                    throw e;
                }
                update.get();
            }
        }
    }

    /** Fails if the record exists. */
    void insert(RecordKind kind, String name, Fields fields) throws SQLException {
        String insert = "INSERT INTO %s (kind, name, content, revision) VALUES (?, ?, ?, ?)";
        write(insert, kind.stored(), name, fields.encode(), revision());
    }

    public void remove(RecordKind kind, String name) throws SQLException {
        write("DELETE FROM %s WHERE kind = ? AND name = ?", kind.stored(), name);
    }

    public void put(ForeignKey key) throws SQLException {
        put(RecordKind.FOREIGN_KEY, key.child() + "." + key.name(), Records.fields(key));
    }

    public void remove(ForeignKey key) throws SQLException {
        remove(RecordKind.FOREIGN_KEY, key.child() + "." + key.name());
    }

    /** Changes the version and nothing else. */
    public void touch() throws SQLException {
        insert(RecordKind.CHANGE, UUID.randomUUID().toString(), Fields.NONE);
    }

    /** As {@link #touch}, and clears up after earlier calls. In a transaction this would lock other people's records. */
    void touchAndTidy() throws SQLException {
        Records earlier = read();
        touch();
        for (String name : earlier.all(RecordKind.CHANGE).keySet()) {
            remove(RecordKind.CHANGE, name);
        }
        for (Map.Entry<String, Fields> call : earlier.all(RecordKind.CALL).entrySet()) {
            if (new ChangeNotice(call.getKey(), call.getValue()).isAbandoned()) {
                remove(RecordKind.CALL, call.getKey());
            }
        }
    }

    /** Raises a table's epoch, which is its record's revision, by a step and at least to a number. */
    void raiseEpoch(String table, int step, long least) throws SQLException {
        String kind = RecordKind.EPOCH.stored();
        String update = "UPDATE %s SET revision = GREATEST(revision + ?, ?) WHERE kind = ? AND name = ?";
        String insert = "INSERT INTO %s (kind, name, content, revision) VALUES (?, ?, '', ?)";
        updateOrInsert(() -> write(update, step, least, kind, table), () -> write(insert, kind, table, least));
    }

    /** The epochs that a primary or replica has, over a connection to it. None if its node has not been marked. */
    static Map<String, Long> epochs(Layout layout, Pool.Server server, Connection connection) throws SQLException {
        String sql = "SELECT name, revision FROM %s.%s WHERE kind = '%s'"
                .formatted(
                        server.dialect().quote(Objects.requireNonNullElse(server.schema(), server.database())),
                        layout.catalogTable(),
                        RecordKind.EPOCH.stored());
        Map<String, Long> epochs = new HashMap<>();
        try {
            Queries.forEach(connection, sql, row -> epochs.put(row.getString(1), row.getLong(2)));
        } catch (SQLException e) {
            // MySQL denies a table that is not there to an account whose rights are by table.
            if (!layout.ddl().isMissingObject(e) && !layout.ddl().isDenied(e)) {
                throw e;
            }
        }
        return epochs;
    }

    private int write(String sql, Object... parameters) throws SQLException {
        String text = sql.formatted(table());
        return databases.access().writing(node, c -> Queries.update(c, text, parameters));
    }

    private String table() throws SQLException {
        return node.qualify(databases.layout().catalogTable());
    }

    private static long revision() {
        return ThreadLocalRandom.current().nextLong(1, 1L << 40);
    }
}
