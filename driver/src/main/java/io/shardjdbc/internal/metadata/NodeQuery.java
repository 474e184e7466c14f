package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.dialect.SkippedTables;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Lease;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Runs rewritten text on the default node, with the parameters of the user's statement. */
record NodeQuery(Lease lease, List<Binding> parameters) {
    CatalogRows run(String sql) throws SQLException {
        if (parameters.isEmpty()) {
            try (Statement statement = lease.connection().createStatement()) {
                return rows(statement, () -> statement.executeQuery(sql));
            }
        }
        try (PreparedStatement statement = lease.connection().prepareStatement(sql)) {
            for (int i = 0; i < parameters.size(); i++) {
                parameters.get(i).bind(statement, i + 1);
            }
            return rows(statement, statement::executeQuery);
        }
    }

    private CatalogRows rows(Statement statement, SqlSupplier<ResultSet> query) throws SQLException {
        return SkippedTables.await(() -> lease.run(statement, () -> {
            CatalogRows rows = new CatalogRows(query.get());
            SkippedTables.requireNone(statement);
            return rows;
        }));
    }
}
