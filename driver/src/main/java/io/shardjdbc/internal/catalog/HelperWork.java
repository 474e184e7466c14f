package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.NodeAccess;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Work on helper connections, in autocommit.
 *
 * @param held connections to use instead of borrowing one each time, as a lock needs
 */
record HelperWork(Map<Node, Connection> held) implements NodeAccess {
    static final HelperWork ANY = new HelperWork(Map.of());

    @Override
    public <T extends @Nullable Object> T on(Node node, SqlFunction<Connection, T> work) throws SQLException {
        Connection connection = held.get(node);
        return connection == null ? node.withControl(work) : work.apply(connection);
    }

    @Override
    public <T extends @Nullable Object> T writing(Node node, SqlFunction<Connection, T> work) throws SQLException {
        T result = on(node, work);
        node.wrote();
        return result;
    }

    @Override
    public boolean inTransaction() {
        return false;
    }
}
