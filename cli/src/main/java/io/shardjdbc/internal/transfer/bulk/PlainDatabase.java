package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.bulk.BulkDialect;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.tool.ClusterLogin;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** An unsharded database, seen as it was when it was opened. Nothing is written to it. */
public record PlainDatabase(Connection connection, Dialect dialect, Layout layout) implements AutoCloseable {

    public static PlainDatabase open(String url, ClusterLogin cluster, BulkConnections bulk) throws SQLException {
        ClusterLogin login = login(url, cluster, bulk.layout().config());
        Connection connection = DriverManager.getConnection(url, login.user(), login.password());
        try {
            PlainDatabase database = new PlainDatabase(connection, Dialect.of(connection.getMetaData()), bulk.layout());
            database.begin(bulk.dialect());
            return database;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** A URL without a login gets the one given for the cluster, or else that of the default node. */
    public static ClusterLogin login(String url, ClusterLogin cluster, Configuration config) throws SQLException {
        if (url.startsWith("jdbc:shard:")) {
            throw Errors.configuration("Expected the URL of a plain database, not a jdbc:shard: one.");
        } else if (url.matches("(?is).*[?&;]user=.*")) {
            return new ClusterLogin(cluster.location(), null, null);
        }
        NodeConfig node = config.node(config.defaultNode());
        return cluster.user() != null ? cluster : new ClusterLogin(cluster.location(), node.user(), node.password());
    }

    private void begin(Dialect ofNodes) throws SQLException {
        BulkDialect sql = new BulkDialect(dialect);
        if (!sql.sharesValuesWith(ofNodes)) {
            throw Errors.refused(
                    "That database is %s and the nodes are %s; they must be of one kind.".formatted(dialect, ofNodes));
        } else if (Objects.requireNonNullElse(connection.getCatalog(), "").isEmpty()) {
            throw Errors.configuration("That URL names a server but no database.");
        }
        sql.prepare(connection);
        sql.beginSnapshot(connection);
    }

    public Inspector inspector() throws SQLException {
        return SchemaDialect.of(dialect)
                .inspect(connection, connection.getSchema())
                .including(layout.otherSchemas());
    }

    public List<PlainTable> tables() throws SQLException {
        return PlainTable.list(connection, dialect, layout.otherSchemas());
    }

    /** How a statement names one of its tables. */
    public String quoted(String table) {
        return layout.otherSchemas().quoted(table, dialect);
    }

    /** Whether the table is in another schema and not listed, so that the driver could not fence it. */
    public boolean isUnlistedElsewhere(String table) {
        return layout.configured(table) == null && layout.isUnlistedElsewhere(table);
    }

    /** Whether a name is one that the driver keeps for its own tables. */
    public static boolean isOwn(String table) {
        return table.toLowerCase(Locale.ROOT).startsWith(MadeUpNames.OWN_PREFIX);
    }

    public TableShape shape(PlainTable table) throws SQLException {
        return Objects.requireNonNull(inspector().shape(table.name()));
    }

    /** The columns that an INSERT must give to make the table's rows again. */
    public RowFormat format(PlainTable table) throws SQLException {
        return RowFormat.stored(shape(table), dialect);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
