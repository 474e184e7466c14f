package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.node.KeptStatements;
import io.shardjdbc.internal.node.Link;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Opens the node driver's statement that a text is sent with. */
final class NodeStatements {
    private static final int LONGEST_KEPT = 8192;

    private NodeStatements() {}

    /** Hands the statement to {@code holder}. It is a plain one if {@code prepared} is null. */
    static Statement open(
            StatementRun run, NodeCursor holder, @Nullable String prepared, RequestedKeys keys, Options options)
            throws SQLException {
        Link link = holder.lease.link();
        KeptStatements.Preparer preparer = options.preparer();
        Statement statement;
        if (prepared == null) {
            statement = holder.own(link.connection().createStatement(options.type(), options.concurrency()), run);
            statement.setEscapeProcessing(options.escapes());
        } else if (preparer != null && options.maxRows() == 0 && prepared.length() <= LONGEST_KEPT) {
            statement = holder.borrow(link.kept().take(prepared, preparer), run);
        } else {
            statement = holder.own(prepare(run, link.connection(), prepared, keys, options), run);
        }
        if (options.maxRows() > 0) {
            statement.setMaxRows((int) Math.min(options.maxRows(), Integer.MAX_VALUE));
        }
        if (options.fetchSize() != 0) {
            statement.setFetchSize(options.fetchSize());
        }
        if (options.maxFieldSize() > 0) {
            statement.setMaxFieldSize(options.maxFieldSize());
        }
        return statement;
    }

    static PreparedStatement prepare(
            StatementRun run, Connection connection, String sql, RequestedKeys keys, Options options)
            throws SQLException {
        if (keys.wanted()) {
            return keys.prepare(connection, sql);
        }
        boolean usual =
                options.type() == ResultSet.TYPE_FORWARD_ONLY && options.concurrency() == ResultSet.CONCUR_READ_ONLY;
        return usual
                ? prepare(run, connection, sql)
                : connection.prepareStatement(sql, options.type(), options.concurrency());
    }

    /** As text a FLOAT has six digits, where a query that is prepared on the node gives all of them. */
    static PreparedStatement prepare(StatementRun run, Connection connection, String sql) throws SQLException {
        KeptStatements.Preparer preparer = run.options.preparer();
        return preparer != null && mayReadFloats(run)
                ? preparer.prepare(connection, sql)
                : connection.prepareStatement(sql);
    }

    private static boolean mayReadFloats(StatementRun run) {
        return run.compiled.plan == null
                || run.plan().direct().tables().stream()
                        .flatMap(source -> source.table().columns().stream())
                        .anyMatch(column -> column.type().kind() == ColumnType.Kind.FLOAT);
    }
}
