package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.Kind;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.SqlFunction;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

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
                "kind %s NOT NULL, name %s NOT NULL, content %s NOT NULL, revision BIGINT NOT NULL, PRIMARY KEY (kind, name)"
                        .formatted(ddl.exactText(20), ddl.exactText(200), ddl.exactText(0)));
    }

    long token() throws SQLException {
        return databases.number(node, "SELECT SUM(revision) FROM " + table());
    }

    public Records read() throws SQLException {
        record Row(String kind, String name, String content, long revision) {}
        String sql = "SELECT kind, name, content, revision FROM " + table();
        Queries.RowReader<Row> reader =
                row -> new Row(row.getString(1), row.getString(2), row.getString(3), row.getLong(4));
        Map<String, Map<String, Fields>> byKind = new HashMap<>();
        long token = 0;
        for (Row row : databases.access().on(node, c -> Queries.list(c, sql, reader))) {
            byKind.computeIfAbsent(row.kind(), kind -> new TreeMap<>()).put(row.name(), Fields.decode(row.content()));
            token += row.revision();
        }
        return new Records(token, byKind);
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

    public void put(Kind kind, String name, Fields fields) throws SQLException {
        String update = "UPDATE %s SET content = ?, revision = ? WHERE kind = ? AND name = ?";
        if (write(update, fields.encode(), revision(), kind.stored(), name) == 0) {
            insert(kind, name, fields);
        }
    }

    /** Fails if the record exists. */
    void insert(Kind kind, String name, Fields fields) throws SQLException {
        String insert = "INSERT INTO %s (kind, name, content, revision) VALUES (?, ?, ?, ?)";
        write(insert, kind.stored(), name, fields.encode(), revision());
    }

    public void remove(Kind kind, String name) throws SQLException {
        write("DELETE FROM %s WHERE kind = ? AND name = ?", kind.stored(), name);
    }

    public void put(ForeignKey key) throws SQLException {
        put(Kind.FOREIGN_KEY, key.child() + "." + key.name(), Records.fields(key));
    }

    public void remove(ForeignKey key) throws SQLException {
        remove(Kind.FOREIGN_KEY, key.child() + "." + key.name());
    }

    /** Changes the version and nothing else. */
    public void touch() throws SQLException {
        insert(Kind.CHANGE, UUID.randomUUID().toString(), Fields.NONE);
    }

    /** As {@link #touch}, and clears up after earlier calls. In a transaction this would lock other people's records. */
    void touchAndTidy(SqlFunction<String, Boolean> isFenced) throws SQLException {
        Records earlier = read();
        touch();
        for (String name : earlier.all(Kind.CHANGE).keySet()) {
            remove(Kind.CHANGE, name);
        }
        for (String table : earlier.all(Kind.CHANGING).keySet()) {
            if (!isFenced.apply(table)) {
                remove(Kind.CHANGING, table);
            }
        }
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
