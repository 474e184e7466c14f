package io.shardjdbc.internal.integration;

import io.shardjdbc.ShardDriver;
import java.sql.Connection;
import java.sql.Types;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.configuration.Configuration;
import org.flywaydb.core.internal.database.base.BaseDatabaseType;
import org.flywaydb.core.internal.database.base.Database;
import org.flywaydb.core.internal.jdbc.JdbcConnectionFactory;
import org.flywaydb.core.internal.jdbc.StatementInterceptor;
import org.flywaydb.core.internal.parser.Parser;
import org.flywaydb.core.internal.parser.ParsingContext;

/** Claims the URL and no product, so that Flyway connects through the driver and then uses its plug-in for the nodes. */
public final class FlywayDiscovery extends BaseDatabaseType {
    @Override
    public String getName() {
        return "shard-jdbc";
    }

    @Override
    public boolean handlesJDBCUrl(String url) {
        return url.startsWith(ShardDriver.URL_PREFIX);
    }

    @Override
    public String getDriverClass(String url, ClassLoader loader) {
        return ShardDriver.class.getName();
    }

    @Override
    public boolean handlesDatabaseProductNameAndVersion(String name, String version, Connection connection) {
        return false;
    }

    @Override
    public int getNullType() {
        return Types.NULL;
    }

    @Override
    public Database<?> createDatabase(
            Configuration configuration, JdbcConnectionFactory connections, StatementInterceptor interceptor) {
        throw needsNodePlugin();
    }

    @Override
    public Parser createParser(Configuration configuration, ResourceProvider resources, ParsingContext context) {
        throw needsNodePlugin();
    }

    private static UnsupportedOperationException needsNodePlugin() {
        return new UnsupportedOperationException(
                "Add flyway-mysql or flyway-database-postgresql, as the nodes require");
    }
}
