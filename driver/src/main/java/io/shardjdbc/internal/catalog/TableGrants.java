package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.bulk.ObjectDialect;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.error.SqlState;
import java.sql.SQLException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a table of the driver's the grants of the one that it takes over from, where a table's definition lacks them. */
record TableGrants(Databases databases) {
    private static final Logger LOG = LoggerFactory.getLogger(TableGrants.class);

    /** Under this mode, a GRANT to an account that the server lacks makes none. */
    private static final String STRICT = "TRADITIONAL";

    /** Copies those that the account can see and give. */
    void copy(Shard from, Shard to) throws SQLException {
        Layout layout = databases.layout();
        if (!layout.has(Feature.GRANTS_BY_NAME)) {
            return;
        }
        List<SchemaObject> grants = databases
                .access()
                .on(
                        from.node(),
                        connection -> ObjectDialect.of(connection, layout.dialect(), layout.otherSchemas())
                                .ofTable(from.name(), to.name()));
        for (SchemaObject grant : grants) {
            databases.access().writing(to.node(), connection -> {
                try {
                    layout.ddl().executeInMode(connection, STRICT, grant.creation());
                } catch (SQLException e) {
                    if (!SqlState.isIn(e, "28", "42")) {
                        throw e;
                    }
                    LOG.warn("Node {} refused {}: {}", to.node(), grant.creation(), e.getMessage());
                }
                return true;
            });
        }
    }
}
