package io.shardjdbc.internal.cli.bulk;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.cli.common.ConfigOption;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Errors;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** An unsharded database, seen as it was when it was opened. Nothing is written to it. */
public final class PlainDatabase implements AutoCloseable {
    private static final String MYSQL_TABLES = """
            SELECT TABLE_NAME, TABLE_ROWS, FALSE FROM information_schema.TABLES
            WHERE TABLE_SCHEMA = DATABASE() AND TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') ORDER BY 1""";

    /** A partitioned table stands for its partitions. Any other gives only its own rows, or its heirs' would come twice. */
    private static final String POSTGRESQL_TABLES = """
            SELECT relname, reltuples::bigint, relkind = 'r' FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            WHERE nspname = current_schema() AND relkind IN ('r', 'p') AND NOT relispartition
                AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e') ORDER BY 1""";

    private static final String H2_TABLES = """
            SELECT TABLE_NAME, ROW_COUNT_ESTIMATE, FALSE FROM INFORMATION_SCHEMA.TABLES
            WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND TABLE_TYPE = 'BASE TABLE' ORDER BY 1""";

    private final Connection connection;
    private final Dialect dialect;

    /**
     * One of its tables.
     *
     * @param from how a query names it
     */
    public record PlainTable(String name, String from, long estimatedRows) {}

    private PlainDatabase(Connection connection) throws SQLException {
        this.connection = connection;
        dialect = Dialect.of(connection.getMetaData());
    }

    /** A URL without a login gets the one given on the command line, or else that of the default node. */
    public static PlainDatabase open(String url, ConfigOption login, BulkConnections bench) throws SQLException {
        if (url.startsWith("jdbc:shard:")) {
            throw Errors.configuration("Expected the URL of a plain database, not a jdbc:shard: one.");
        }
        Connection connection = connect(url, login, bench.layout().config());
        try {
            PlainDatabase database = new PlainDatabase(connection);
            database.begin(bench.dialect());
            return database;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    private static Connection connect(String url, ConfigOption login, Configuration config) throws SQLException {
        NodeConfig home = config.node(config.defaultNode());
        if (url.matches("(?is).*[?&;]user=.*")) {
            return DriverManager.getConnection(url);
        }
        return login.user() != null
                ? DriverManager.getConnection(url, login.user(), login.password())
                : DriverManager.getConnection(url, home.user(), home.password());
    }

    private void begin(Dialect ofNodes) throws SQLException {
        if (dialect != ofNodes && !(dialect.isMySqlFamily() && ofNodes.isMySqlFamily())) {
            throw Errors.refused(
                    "That database is %s and the nodes are %s; they must be of one kind.".formatted(dialect, ofNodes));
        } else if (Objects.requireNonNullElse(connection.getCatalog(), "").isEmpty()) {
            throw Errors.configuration("That URL names a server but no database.");
        }
        BulkSql.prepare(connection, dialect);
        BulkSql.beginSnapshot(connection, dialect);
    }

    public Connection connection() {
        return connection;
    }

    public Dialect dialect() {
        return dialect;
    }

    public Inspector inspector() throws SQLException {
        return SchemaDialect.of(dialect).inspect(connection, connection.getSchema());
    }

    public List<PlainTable> tables() throws SQLException {
        return tables(connection, dialect);
    }

    /** Whether a name is one that the driver keeps for its own tables. */
    public static boolean isOwn(String table) {
        return table.toLowerCase(Locale.ROOT).startsWith(MadeUpNames.OWN_PREFIX);
    }

    /** Lists the tables of any connection's schema. */
    public static List<PlainTable> tables(Connection connection, Dialect dialect) throws SQLException {
        String sql = dialect.isMySqlFamily() ? MYSQL_TABLES : dialect == Dialect.H2 ? H2_TABLES : POSTGRESQL_TABLES;
        return Queries.list(connection, sql, row -> {
            String name = row.getString(1);
            return new PlainTable(
                    name, (row.getBoolean(3) ? "ONLY " : "") + dialect.quote(name), Math.max(row.getLong(2), 0));
        });
    }

    public TableShape shape(PlainTable table) throws SQLException {
        return Objects.requireNonNull(inspector().shape(table.name()));
    }

    /** The columns that an INSERT must give to make the table's rows again. */
    public RowFormat format(PlainTable table) throws SQLException {
        List<Column> columns = new ArrayList<>();
        for (TableShape.Field field : shape(table).fields()) {
            if (field.generatedSql() == null) {
                columns.add(new Column(
                        field.name(), columns.size(), field.type(), field.nullable(), null, null, null, false));
            }
        }
        return new RowFormat(dialect, columns);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
