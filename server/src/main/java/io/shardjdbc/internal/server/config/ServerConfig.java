package io.shardjdbc.internal.server.config;

import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The schemas and users of a YAML file or a MyCat folder.
 *
 * @param warnings about settings that have no effect
 */
public record ServerConfig(
        List<ServedSchema> schemas,
        Map<String, ServedUser> users,
        @Nullable String everybody,
        List<String> warnings) implements AutoCloseable {

    /** Opens the clusters, which the caller must close. */
    public static ServerConfig open(String location) throws SQLException {
        MyCatProxy myCat = MyCatProxy.read(location);
        List<ServedSchema> schemas = new ArrayList<>();
        try {
            if (myCat == null) {
                Configuration config = ConfigLoader.load(location);
                schemas.add(new ServedSchema(config, RowCap.NONE, List.of(config), () -> ConfigLoader.load(location)));
            } else {
                Map<String, Configuration> configs = myCat.configurations();
                for (Map.Entry<String, Configuration> each : configs.entrySet()) {
                    schemas.add(new ServedSchema(
                            each.getValue(),
                            myCat.rowCap(each.getKey()),
                            configs.values(),
                            () -> myCat.configuration(each.getKey())));
                }
            }
            return of(schemas, myCat);
        } catch (SQLException | RuntimeException e) {
            schemas.forEach(ServedSchema::close);
            throw e;
        }
    }

    private static ServerConfig of(List<ServedSchema> schemas, @Nullable MyCatProxy myCat) throws SQLException {
        if (schemas.isEmpty()) {
            throw Errors.configuration("The server needs users: no <user> in server.xml has a schema of schema.xml.");
        }
        Map<String, ServedUser> users = new HashMap<>();
        for (ServedSchema schema : schemas) {
            schemas.forEach(schema::meet);
            schema.config()
                    .users()
                    .accounts()
                    .forEach((name, account) -> users.put(
                            name,
                            new ServedUser(
                                    name,
                                    account.password(),
                                    schemas.stream()
                                            .filter(each -> each.config()
                                                    .users()
                                                    .accounts()
                                                    .containsKey(name))
                                            .toList(),
                                    myCat == null ? null : myCat.defaultSchemaOf(name),
                                    myCat == null ? address -> true : myCat.whiteList(name))));
        }
        return new ServerConfig(
                schemas,
                users,
                schemas.get(0).config().users().everybody(),
                myCat == null ? List.of() : myCat.warnings());
    }

    public int userCount() {
        return schemas.get(0).userCount();
    }

    /** Whom a client becomes that gives this name. */
    public @Nullable ServedUser user(String name) {
        return users.get(everybody == null ? name : everybody);
    }

    @Override
    public void close() {
        schemas.forEach(ServedSchema::close);
    }
}
