package io.shardjdbc.internal.server.config;

import io.shardjdbc.internal.config.Privileges;
import io.shardjdbc.internal.server.protocol.ServerError;
import java.net.InetAddress;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A login, with the schemas that it may open and the addresses that it may come from. */
public record ServedUser(
        String name,
        String password,
        List<ServedSchema> schemas,
        @Nullable String defaultSchema,
        Predicate<InetAddress> addresses) {

    public @Nullable ServedSchema find(String schema) {
        return schemas.stream()
                .filter(each -> each.name().equalsIgnoreCase(schema))
                .min(Comparator.comparing(each -> !each.name().equals(schema)))
                .orElse(null);
    }

    /** The error is the same whether or not such a database exists. */
    public ServedSchema schema(String schema) throws SQLException {
        ServedSchema found = find(schema);
        if (found == null) {
            throw ServerError.DATABASE_DENIED.of("Access denied for user '" + name + "' to database '" + schema + "'");
        }
        return found;
    }

    /** Where a client starts that names no database. */
    public @Nullable ServedSchema firstSchema() {
        if (schemas.size() == 1) {
            return schemas.get(0);
        }
        return defaultSchema == null ? null : find(defaultSchema);
    }

    public Privileges privilegesIn(ServedSchema schema) {
        return Objects.requireNonNull(schema.config().users().accounts().get(name))
                .privileges();
    }

    @Override
    public String toString() {
        return name;
    }
}
