package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.config.Secrets;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Invocation;
import io.shardjdbc.internal.rows.SelfWrapper;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.session.Session;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The {@link DatabaseMetaData} of one cluster. Thread-safe.
 *
 * <p>A node's own object is of use only while its connection is borrowed, so there is nothing to forward to. Instead a
 * proxy borrows one for each call. What the database and its driver can do is asked once and kept, since frameworks ask
 * around every query.
 */
public final class LogicalMetaData {
    private record Question(Method method, List<@Nullable Object> arguments) {}

    private final Catalog catalog;
    private final Node defaultNode;
    private final Map<Question, Optional<Object>> facts = new ConcurrentHashMap<>();

    public LogicalMetaData(Catalog catalog) {
        this.catalog = catalog;
        this.defaultNode = catalog.layout().defaultNode();
    }

    /** One connection's metadata. {@code wrap} makes a result set that belongs to the logical connection. */
    public DatabaseMetaData of(Session session, Connection logical, SqlFunction<ResultSet, ResultSet> wrap) {
        InvocationHandler handler = (proxy, method, given) -> {
            Object[] arguments = given == null ? new Object[0] : given.clone();
            if (method.getReturnType() == ResultSet.class) {
                // Fails as any use of a closed connection does.
                logical.getAutoCommit();
                return wrap.apply(listing(method, arguments, session));
            }
            return switch (method.getName()) {
                case "getConnection" -> logical;
                case "isReadOnly" -> logical.isReadOnly();
                case "getURL" -> Secrets.hide(String.valueOf(fact(method, arguments)));
                case "unwrap" -> SelfWrapper.unwrap(proxy, (Class<?>) arguments[0]);
                case "isWrapperFor" -> ((Class<?>) arguments[0]).isInstance(proxy);
                case "equals" -> proxy == arguments[0];
                case "hashCode" -> System.identityHashCode(proxy);
                case "toString" -> "metadata of " + logical;
                default -> fact(method, arguments);
            };
        };
        Class<?>[] type = {DatabaseMetaData.class};
        return (DatabaseMetaData) Proxy.newProxyInstance(LogicalMetaData.class.getClassLoader(), type, handler);
    }

    private ResultSet listing(Method method, Object[] arguments, Session session) throws SQLException {
        if (defaultNode.isDown() && List.of("getTypeInfo", "getTableTypes").contains(method.getName())) {
            return catalog.layout()
                    .nodes()
                    .onAny(node -> node.withHelper(connection -> {
                        try (ResultSet rows =
                                (ResultSet) Objects.requireNonNull(call(connection.getMetaData(), method, arguments))) {
                            return StoredRows.copyOf(rows).resultSet();
                        }
                    }));
        }
        try {
            return session.on(
                    defaultNode,
                    connection -> new MetaDataListing(
                                    connection.getMetaData(), new SessionCatalogMapping(catalog, session))
                            .answer(method, arguments)
                            .stored()
                            .resultSet());
        } catch (SQLException e) {
            throw catalog.logical(e);
        }
    }

    private @Nullable Object fact(Method method, Object[] arguments) throws SQLException {
        Question question = new Question(method, Arrays.asList(arguments));
        Optional<Object> answer = facts.get(question);
        if (answer == null) {
            SqlFunction<Connection, Optional<Object>> ask =
                    connection -> Optional.ofNullable(call(connection.getMetaData(), method, arguments));
            // All nodes can do the same, so statements for the others go on while the default node is down.
            answer = catalog.layout().nodes().onAny(node -> node.withHelper(ask));
            if (method.getReturnType() != String.class || !defaultNode.isDown()) {
                facts.put(question, answer);
            }
        }
        return answer.orElse(null);
    }

    static @Nullable Object call(DatabaseMetaData node, Method method, @Nullable Object[] arguments)
            throws SQLException {
        try {
            return new Invocation(method, arguments).on(node);
        } catch (RuntimeException | Error e) {
            throw new SQLException(e);
        }
    }
}
