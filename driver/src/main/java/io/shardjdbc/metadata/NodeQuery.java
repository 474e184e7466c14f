package io.shardjdbc.metadata;

import io.shardjdbc.rows.Binding;
import io.shardjdbc.transaction.Lease;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Runs rewritten text on the default node, with the parameters of the user's statement. */
record NodeQuery(Lease lease, List<Binding> parameters) {
    Rows run(String sql) throws SQLException {
        if (parameters.isEmpty()) {
            try (Statement statement = lease.connection().createStatement()) {
                return lease.run(statement, () -> new Rows(statement.executeQuery(sql)));
            }
        }
        try (PreparedStatement statement = lease.connection().prepareStatement(sql)) {
            for (int i = 0; i < parameters.size(); i++) {
                parameters.get(i).bind(statement, i + 1);
            }
            return lease.run(statement, () -> new Rows(statement.executeQuery()));
        }
    }
}
