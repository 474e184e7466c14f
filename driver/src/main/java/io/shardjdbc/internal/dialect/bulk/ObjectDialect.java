package io.shardjdbc.internal.dialect.bulk;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the {@link SchemaObject objects} of a connection's schema and the listed others, and tells whether an account could make them. */
public interface ObjectDialect {
    static ObjectDialect of(Connection connection, Dialect dialect, OtherSchemas others) {
        return switch (dialect) {
            case MYSQL, MARIADB -> new MySqlObjects(connection, dialect);
            case POSTGRESQL -> new PostgresObjects(connection, others);
            case H2 -> new H2Objects(connection);
        };
    }

    Connection connection();

    /** All that belong to no table. A sequence that numbers one column is part of its table instead. */
    List<SchemaObject> ofSchema() throws SQLException;

    /**
     * Those of one physical table that its definition does not have.
     *
     * @param logical the name that their statements give the table
     */
    List<SchemaObject> ofTable(String physical, String logical) throws SQLException;

    /** What else the database holds, or may hold unseen, that a copy would lack. */
    List<SchemaObject> uncarried() throws SQLException;

    /** The names of the other schemas that hold something and that the account may use, unless one is another cluster's. */
    default List<String> usableSchemas() throws SQLException {
        return List.of();
    }

    /** The connection's account, spelt as in the statements of grants. */
    default String account() throws SQLException {
        return Queries.row(connection(), "SELECT QUOTE_IDENT(CURRENT_USER)", row -> row.getString(1));
    }

    /**
     * What keeps this connection from making an object of the kind, or null.
     *
     * @param accounts those that its statement names
     */
    @Nullable
    String obstacle(String kind, List<String> accounts) throws SQLException;
}
