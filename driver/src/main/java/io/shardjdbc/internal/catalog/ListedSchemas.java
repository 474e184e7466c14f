package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Nodes;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the schemas out of the names of listed tables, and refuses what the driver cannot do outside the default one. */
final class ListedSchemas {
    private static final String PLAIN_NAME = "(?!" + MadeUpNames.OWN_PREFIX + ")[\\p{Ll}\\d_]+";

    private ListedSchemas() {}

    static OtherSchemas of(Configuration config, Nodes nodes) throws SQLException {
        Set<String> schemas = new HashSet<>();
        for (TableConfig table : config.tables().values()) {
            int dot = table.name().indexOf('.');
            if (dot >= 0) {
                String obstacle = obstacle(table, nodes);
                if (obstacle != null) {
                    throw Errors.configuration("Cannot list " + table.name() + " with a schema: " + obstacle + ".");
                }
                schemas.add(table.name().substring(0, dot));
            }
        }
        return new OtherSchemas(Set.copyOf(schemas));
    }

    private static @Nullable String obstacle(TableConfig table, Nodes nodes) throws SQLException {
        if (!nodes.syntax().has(Feature.OID_CATALOG)) {
            return "only PostgreSQL's other schemas can be listed. Use the table's bare name";
        } else if (table.name().startsWith(nodes.defaultNode().schema() + ".")) {
            return "that is the default schema. Use the table's bare name";
        } else if (!table.name().matches(PLAIN_NAME + "\\." + PLAIN_NAME)) {
            return "both names must be of small letters, digits and _, and not start with shard_. Rename it";
        } else if (!table.offload().isEmpty()) {
            return "offload works only in the default schema. Leave it out";
        }
        // So a statement that got past the driver finds no shard under the table's own name.
        return table.placement() instanceof TablePlacement.Sharded sharded
                        && !sharded.names().description().matches("\\{table}.*\\{(shard|date).*")
                ? "its name pattern must start with {table}, and hold {shard} or {date}"
                : null;
    }
}
