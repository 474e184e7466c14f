package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Lease;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Runs rewritten text on the default node, with the parameters of the user's statement. */
record NodeQuery(Lease lease, List<Binding> parameters) {
    CatalogRows run(String sql) throws SQLException {
        if (parameters.isEmpty()) {
            try (Statement statement = lease.connection().createStatement()) {
                return lease.run(statement, () -> new CatalogRows(statement.executeQuery(sql)));
            }
        }
        try (PreparedStatement statement = lease.connection().prepareStatement(sql)) {
            for (int i = 0; i < parameters.size(); i++) {
                parameters.get(i).bind(statement, i + 1);
            }
            return lease.run(statement, () -> new CatalogRows(statement.executeQuery()));
        }
    }
}
