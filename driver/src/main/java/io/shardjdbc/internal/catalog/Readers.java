package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Ticker;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The list of which processes may have which tables cached. A change waits out the version lease only if another process
 * is listed, so that migrations run at full speed. A process enters itself before it reads the version or a table.
 * An account that may only read is not listed, and cannot write wrongly either.
 */
final class Readers {
    /** Stands for the knowledge that a table is not managed, which every process has. */
    static final String UNLISTED = "";

    private static final String TABLE = "shard_readers";
    private static final Duration TERM = Duration.ofSeconds(15);
    private static final Duration RENEWAL = Duration.ofSeconds(5);
    private static final Duration FORGOTTEN_AFTER = Duration.ofHours(1);

    private final String process = UUID.randomUUID().toString();
    private final Node defaultNode;
    private final SchemaDialect ddl;
    private final Set<String> entered = ConcurrentHashMap.newKeySet();
    private final Ticker ticker;
    private Deadline renewal;
    private volatile boolean denied;

    Readers(Layout layout) {
        this.defaultNode = layout.defaultNode();
        this.ddl = layout.ddl();
        this.ticker = layout.nodes().ticker();
        this.renewal = ticker.after(RENEWAL);
    }

    static void createTable(Databases databases) throws SQLException {
        SchemaDialect ddl = databases.ddl();
        databases.createOwn(
                databases.layout().defaultNode(),
                TABLE,
                "SELECT, INSERT, UPDATE, DELETE",
                "process %s NOT NULL, name %s NOT NULL, expires BIGINT NOT NULL, PRIMARY KEY (process, name)"
                        .formatted(ddl.exactText(36), ddl.exactText(200)));
    }

    boolean hasEntered(String table) {
        return entered.contains(table);
    }

    synchronized void enter(String table) throws SQLException {
        if (!entered.contains(table)) {
            insert(table);
            entered.add(table);
        }
    }

    private void insert(String table) throws SQLException {
        write("INSERT INTO %s VALUES (?, ?, " + expiry() + ")", process, table);
    }

    synchronized void renewIfDue() throws SQLException {
        if (!renewal.hasPassed()) {
            return;
        }
        Deadline next = ticker.after(RENEWAL);
        if (write("UPDATE %s SET expires = " + expiry() + " WHERE process = ?", process) < entered.size()) {
            leave();
            for (String table : entered) {
                insert(table);
            }
        }
        renewal = next;
    }

    void leave() throws SQLException {
        write("DELETE FROM %s WHERE process = ?", process);
    }

    boolean othersMayHold(Collection<String> tables) throws SQLException {
        String sql = "SELECT name FROM %s WHERE process <> ? AND expires > %s"
                .formatted(defaultNode.qualify(TABLE), ddl.clock());
        List<String> held = defaultNode.withControl(connection -> Queries.column(connection, sql, process));
        return !Collections.disjoint(held, tables);
    }

    /** Removes the entries of processes that died. */
    void tidy() throws SQLException {
        write("DELETE FROM %s WHERE expires < " + ddl.clock() + " - " + FORGOTTEN_AFTER.toMillis());
    }

    private String expiry() {
        return ddl.clock() + " + " + TERM.toMillis();
    }

    private int write(String sql, Object... parameters) throws SQLException {
        if (denied) {
            return 0;
        }
        String text = sql.formatted(defaultNode.qualify(TABLE));
        try {
            return defaultNode.withControl(connection -> Queries.update(connection, text, parameters));
        } catch (SQLException e) {
            denied = ddl.isDenied(e);
            if (denied || ddl.isMissingObject(e)) {
                return 0;
            }
            throw e;
        }
    }
}
