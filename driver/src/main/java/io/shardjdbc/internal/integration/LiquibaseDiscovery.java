package io.shardjdbc.internal.integration;

import io.shardjdbc.ShardDriver;
import liquibase.database.DatabaseConnection;
import liquibase.database.core.UnsupportedDatabase;
import org.jspecify.annotations.Nullable;

/** Claims the URL and no connection, so that Liquibase connects through the driver and then goes by the nodes' product. */
public final class LiquibaseDiscovery extends UnsupportedDatabase {
    @Override
    public String getShortName() {
        return "shard-jdbc";
    }

    @Override
    public @Nullable String getDefaultDriver(String url) {
        return url.startsWith(ShardDriver.URL_PREFIX) ? ShardDriver.class.getName() : null;
    }

    @Override
    public boolean isCorrectDatabaseImplementation(DatabaseConnection connection) {
        return false;
    }
}
