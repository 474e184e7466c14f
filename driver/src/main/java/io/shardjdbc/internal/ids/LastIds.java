package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.ids.DrawnIds;
import io.shardjdbc.internal.dialect.ids.IdDialect;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.session.Session;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The ids that one logical connection drew last: what {@code LAST_INSERT_ID()}, {@code lastval()} and {@code currval()}
 * answer.
 *
 * <p>The next statement may get another physical connection, which remembers another borrower's ids. So a value is
 * copied here right after the statement that drew it, and a call that reads one is replaced by a constant.
 */
public final class LastIds {
    private final Ids ids;
    private final SequenceNames names;
    private final IdDialect dialect;
    private final Map<String, Long> current = new HashMap<>(0);
    private @Nullable Long last;

    /** The sequence that gave {@link #last}, if that is known. */
    private @Nullable String lastSequence;

    public LastIds(Ids ids, Catalog catalog, Session session) {
        this.ids = ids;
        this.names = new SequenceNames(catalog, session);
        this.dialect = ids.dialect;
    }

    /** The write path stored rows under ids that it drew. */
    public void generated(Table table, long first, long lastDrawn) throws SQLException {
        Identity identity = table.identity();
        String sequence = identity == null ? null : identity.sequence();
        if (sequence == null) {
            last = first;
            return;
        }
        String name = names.sequence(sequence);
        current.put(name, lastDrawn);
        if (!names.session().syntax().has(Feature.AUTO_INCREMENT)) {
            last = lastDrawn;
            lastSequence = name;
        }
    }

    /** Runs work whose ids must not become the last one. */
    public <T> T keepingLast(SqlSupplier<T> work) throws SQLException {
        Long before = last;
        try {
            return work.get();
        } finally {
            last = before;
        }
    }

    public void forget() {
        last = null;
        current.clear();
    }

    /** Call it after a DROP, which may have taken sequences with it. */
    public void forgetDropped() throws SQLException {
        if (current.isEmpty() || !dialect.sequencesSetLast()) {
            return;
        }
        Node node = names.catalog().layout().defaultNode();
        for (String sequence : names.session().on(node, connection -> dialect.dropped(connection, current.keySet()))) {
            Long value = current.remove(sequence);
            if (sequence.equals(lastSequence) && Objects.equals(value, last)) {
                last = null;
            }
        }
    }

    /** The text to run instead, with the same labels, types and parameters. */
    public String rewrite(IdUse use) throws SQLException {
        return new RememberedIds(use, names, ids, new DrawnIds(last, current)).rewrite();
    }

    /**
     * Runs a statement that one node executes as the user wrote it, and keeps the ids that it draws.
     *
     * @param parameters null for a batch
     * @param statement on the MySQL family, an insert that asked for its generated keys needs no further round trip
     */
    public <T> T watch(
            IdUse use, Binding @Nullable [] parameters, Lease lease, Statement statement, SqlSupplier<T> execution)
            throws SQLException {
        NodeDrawnIds expected = NodeDrawnIds.expected(use, parameters, ids, names);
        if (expected.isNone()) {
            return execution.get();
        }
        // What the statement is sure to overwrite needs no look beforehand.
        DrawnIds before = expected.certain
                ? DrawnIds.NOTHING
                : ask(
                        lease,
                        c -> dialect.prepare(c, expected.sequences, expected.anySequence, new DrawnIds(last, current)));
        T result = execution.get();
        boolean keyIsLastId = parameters != null && use.tokens.has(Feature.AUTO_INCREMENT);
        Long key = keyIsLastId && expected.isOnlyAutoIncrement() ? firstKey(statement) : null;
        if (key != null) {
            last = key;
        } else if (expected.certain) {
            keep(expected, before, ask(lease, c -> dialect.readDrawn(c, expected.sequences)));
        } else {
            keep(expected, before, ask(lease, c -> dialect.read(c, expected.sequences, expected.anySequence)));
        }
        return result;
    }

    private void keep(NodeDrawnIds expected, DrawnIds before, DrawnIds after) throws SQLException {
        boolean moved = false;
        for (Map.Entry<String, Long> value : after.current().entrySet()) {
            if (!value.getValue().equals(before.current().get(value.getKey()))) {
                current.put(names.sequence(value.getKey()), value.getValue());
                if (dialect.sequencesSetLast() && value.getValue().equals(after.last())) {
                    moved = true;
                    lastSequence = names.sequence(value.getKey());
                }
            }
        }
        Long found = after.last();
        boolean mayMoveLast = expected.autoIncrement || !expected.certain || dialect.sequencesSetLast();
        if (found != null && mayMoveLast && (moved || !found.equals(before.last()))) {
            last = found;
        }
    }

    private static @Nullable Long firstKey(Statement statement) {
        // The drivers of the MySQL family build a new result set each time, so the user still gets all keys.
        try (ResultSet keys = statement.getGeneratedKeys()) {
            // From 2^63 up, Connector/J gives the unsigned number and MariaDB's driver the negative one.
            return keys.next() ? new BigInteger(keys.getString(1)).longValue() : null;
        } catch (SQLException keysWereNotRequested) {
            return null;
        }
    }

    private static DrawnIds ask(Lease lease, SqlFunction<Connection, DrawnIds> question) throws SQLException {
        try {
            return question.apply(lease.connection());
        } catch (SQLException e) {
            throw lease.failed(e);
        }
    }
}
