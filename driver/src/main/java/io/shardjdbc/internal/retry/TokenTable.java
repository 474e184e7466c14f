package io.shardjdbc.internal.retry;

import io.shardjdbc.internal.commit.DriverTable;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.dialect.transaction.TwoPhaseDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Periodic;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.retry.StoredTokens.StoredToken;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The table {@code shard_once}: values under keys, each kept for the configured time. Thread-safe. */
final class TokenTable {
    private static final Logger LOG = LoggerFactory.getLogger(TokenTable.class);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
    private static final int DELETED_AT_ONCE = 500;

    private final Nodes nodes;
    private final TwoPhaseDialect dialect;
    private final DriverTable table;
    private final long keptSeconds;
    private final Periodic purging;

    TokenTable(Nodes nodes, Duration kept) {
        this.nodes = nodes;
        this.dialect = TwoPhaseDialect.of(nodes.dialect());
        this.table = new DriverTable(
                "shard_once",
                "id VARCHAR(65) NOT NULL, content " + dialect.longText()
                        + " NOT NULL, expires_at BIGINT NOT NULL, CONSTRAINT shard_once_pkey PRIMARY KEY (id),"
                        + " CONSTRAINT shard_once_expires_at_id_key UNIQUE (expires_at, id)",
                nodes.dialect());
        this.keptSeconds = kept.toSeconds();
        this.purging = nodes.every(kept.compareTo(LONGEST_PAUSE) < 0 ? kept : LONGEST_PAUSE, this::purgeQuietly);
    }

    /** The rows on one node, whose table now exists. */
    TokenRows on(Node node) throws SQLException {
        purging.start();
        return new TokenRows(table.on(node));
    }

    boolean isOn(Node node) throws SQLException {
        return table.ifThere(node, false, name -> true);
    }

    boolean isDuplicate(SQLException e) {
        return new QueryDialect(nodes.dialect()).isDuplicateKey(e);
    }

    /** Each method works in the transaction, if any, of the connection that it is given. */
    final class TokenRows {
        private final String name;

        private TokenRows(String name) {
            this.name = name;
        }

        Optional<String> find(Connection connection, String key) throws SQLException {
            return Optional.ofNullable(Queries.value(connection, "SELECT content FROM " + name + " WHERE id = ?", key));
        }

        int insert(Connection connection, String key, String content) throws SQLException {
            String sql = "INSERT INTO " + name + " (id, content, expires_at) VALUES (?, ?, " + expiry() + ")";
            return Queries.update(connection, sql, key, content);
        }

        int insert(Connection connection, List<StoredToken> tokens) throws SQLException {
            String sql = "INSERT INTO " + name + " (id, content, expires_at) VALUES "
                    + Each.join(tokens, ", ", token -> "(?, ?, ?)");
            Stream<Object> values =
                    tokens.stream().flatMap(token -> Stream.of(token.id(), token.content(), token.expiresAt()));
            return Queries.update(connection, sql, values.toArray());
        }

        /** Streams those that have not expired. */
        void forEach(Connection connection, SqlConsumer<StoredToken> action) throws SQLException {
            String sql = "SELECT id, content, expires_at FROM " + name + " WHERE expires_at >= " + dialect.now();
            Queries.anyStreamed(connection, sql, row -> {
                action.accept(new StoredToken(row.getString(1), row.getString(2), row.getLong(3)));
                return false;
            });
        }

        int setContent(Connection connection, List<String> keys, String content) throws SQLException {
            String sql = "UPDATE " + name + " SET content = ? WHERE id IN (" + Each.join(keys, ", ", key -> "?") + ")";
            return Queries.update(
                    connection,
                    sql,
                    Stream.concat(Stream.of(content), keys.stream()).toArray());
        }

        int clear(Connection connection) throws SQLException {
            return Queries.update(connection, "DELETE FROM " + name);
        }

        /** Keeps the row for the full time from now, and returns its content. */
        Optional<String> renew(Connection connection, String key) throws SQLException {
            Queries.update(connection, "UPDATE " + name + " SET expires_at = " + expiry() + " WHERE id = ?", key);
            return find(connection, key);
        }

        /** Returns whether there was such a row, and it had not expired. */
        boolean take(Connection connection, String key) throws SQLException {
            String sql = "DELETE FROM " + name + " WHERE id = ? AND expires_at >= " + dialect.now();
            return Queries.update(connection, sql, key) > 0;
        }

        private String expiry() {
            return dialect.now() + " + " + keptSeconds;
        }
    }

    private void purgeQuietly() {
        for (Node node : nodes.all()) {
            SqlAction.attempt(() -> purge(node), LOG, "Could not delete the expired tokens on node " + node);
        }
    }

    /** Returns how many rows had expired. */
    long purge(Node node) throws SQLException {
        return table.ifThere(node, 0L, name -> {
            long total = 0;
            int deleted;
            do {
                deleted = node.withHelper(connection -> purgeSome(connection, name));
                total += deleted;
            } while (deleted > 0);
            return total;
        });
    }

    /** By key, since a DELETE over a range would lock the gap into which new tokens go. */
    private int purgeSome(Connection connection, String name) throws SQLException {
        String expired = " WHERE expires_at < " + dialect.now();
        List<String> keys =
                Queries.column(connection, "SELECT id FROM " + name + expired + " LIMIT " + DELETED_AT_ONCE);
        if (keys.isEmpty()) {
            return 0;
        }
        String marks = String.join(", ", Collections.nCopies(keys.size(), "?"));
        return Queries.update(
                connection, dialect.deleteByKey(name) + expired + " AND id IN (" + marks + ")", keys.toArray());
    }

    void close() {
        purging.stop();
    }
}
