package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.bulk.BulkDialect;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Some columns of a table in transit: a row is an array of the database's own text for each value, or its bytes. */
public record RowFormat(Dialect dialect, List<Column> columns) {
    private static final int FIRST_FETCH = 2;
    private static final int LARGEST_FETCH = 4000;
    private static final int BYTES_PER_FETCH = 4 << 20;
    private static final int BYTES_PER_VALUE = 48;
    private static final int BYTES_PER_CHAR = 3;
    private static final int LONGEST_SHOWN = 60;

    /** Takes the current row, and returns about how many bytes it has. */
    private interface RowTaker {
        long take(ResultSet rows) throws SQLException;
    }

    /** The columns that an INSERT must give to make the same row again. */
    public static RowFormat stored(Table table, Dialect dialect) {
        return new RowFormat(
                dialect,
                table.columns().stream()
                        .filter(column -> column.generatedSql() == null)
                        .toList());
    }

    /** As {@link #stored(Table, Dialect)}, for a table that is not the cluster's. */
    public static RowFormat stored(TableShape shape, Dialect dialect) {
        List<Column> columns = new ArrayList<>();
        for (TableShape.ColumnShape field : shape.fields()) {
            if (field.generatedSql() == null) {
                columns.add(new Column(
                        field.name(), columns.size(), field.type(), field.nullable(), null, null, null, false));
            }
        }
        return new RowFormat(dialect, columns);
    }

    public BulkDialect sql() {
        return new BulkDialect(dialect);
    }

    public RowFormat with(List<Column> others) {
        return new RowFormat(dialect, others);
    }

    public int indexOf(Column column) {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).name().equalsIgnoreCase(column.name()))
                .findFirst()
                .orElse(-1);
    }

    /** Turns a row of this format into one with some of its columns. */
    public UnaryOperator<@Nullable Object[]> projection(RowFormat some) {
        if (some.columns.equals(columns)) {
            return row -> row;
        }
        int[] positions = some.columns.stream().mapToInt(columns::indexOf).toArray();
        return row -> Arrays.stream(positions).mapToObj(i -> row[i]).toArray();
    }

    public List<@Nullable Object[]> project(List<@Nullable Object[]> rows, RowFormat some) {
        return rows.stream().map(projection(some)).toList();
    }

    /** Returns the quoted names, each turned into SQL and joined. */
    public String each(Function<String, String> sql, String separator) {
        return Each.join(columns, separator, column -> sql.apply(dialect.quote(column.name())));
    }

    public String names() {
        return each(name -> name, ", ");
    }

    /** The elements of a table that holds these columns and checks nothing. */
    public String declarations() {
        return columns.stream()
                .map(column ->
                        dialect.quote(column.name()) + " " + column.type().declaration() + " NULL")
                .collect(Collectors.joining(", ", "", sql().surrogateKey()));
    }

    /** The rows of what follows FROM. */
    public RowSource scan(Connection connection, String from) {
        return scan(connection, from, List.of(), List.of());
    }

    /** As {@link #scan(Connection, String)}, with a value in transit for each placeholder in the text. */
    public RowSource scan(
            Connection connection, String from, List<ColumnType> types, List<@Nullable Object> parameters) {
        StagingDialect values = StagingDialect.of(dialect);
        String list = Each.join(columns, ", ", column -> values.fetch(dialect.quote(column.name()), column.type()));
        String sql = "SELECT " + list + " FROM " + from;
        return each -> {
            // PostgreSQL streams only inside a transaction.
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(false);
            try (Statement statement =
                    types.isEmpty() ? connection.createStatement() : connection.prepareStatement(sql)) {
                for (int i = 0; i < types.size(); i++) {
                    values.bind((PreparedStatement) statement, i + 1, types.get(i), parameters.get(i));
                }
                stream(statement, sql, rows -> {
                    @Nullable Object[] row = new Object[columns.size()];
                    for (int i = 0; i < row.length; i++) {
                        row[i] = values.read(rows, i + 1, columns.get(i).type());
                    }
                    long bytes = bytes(row);
                    each.accept(row);
                    return bytes;
                });
            } finally {
                if (autoCommit && !connection.isClosed()) {
                    connection.setAutoCommit(true);
                }
            }
        };
    }

    /** Whether the database itself reads and writes {@link RowLines}, so that rows need not be taken apart. */
    public static boolean speaksLines(Connection connection) throws SQLException {
        return connection.isWrapperFor(PGConnection.class);
    }

    /** As {@link #scan(Connection, String)}, as {@link RowLines}. After a failure the connection is of no more use. */
    public void scanLines(Connection connection, String from, RowLines.LineSink each) throws SQLException {
        if (speaksLines(connection)) {
            copyLines(connection, from, each);
        } else if (sql().joinsValues()) {
            joinLines(connection, from, each);
        } else {
            scan(connection, from).forEach(row -> each.accept(RowLines.encode(row)));
        }
    }

    private void joinLines(Connection connection, String from, RowLines.LineSink each) throws SQLException {
        JoinedRows joined = new JoinedRows(this);
        try (Statement statement = connection.createStatement()) {
            stream(statement, "SELECT " + joined.selectList() + " FROM " + from, rows -> {
                byte[] line = joined.line(rows);
                each.accept(line);
                return BYTES_PER_VALUE + (long) line.length;
            });
        }
    }

    private void copyLines(Connection connection, String from, RowLines.LineSink each) throws SQLException {
        String list = Each.join(columns, ", ", this::inCopy);
        CopyOut copy = connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyOut("COPY (SELECT " + list + " FROM " + from + ") TO STDOUT");
        for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
            each.accept(line);
        }
    }

    /** COPY prints most types as their cast to text does, and faster. It spells a boolean or an address otherwise. */
    private String inCopy(Column column) {
        String name = dialect.quote(column.name());
        ColumnType.Kind kind = column.type().kind();
        return kind == ColumnType.Kind.BOOLEAN || kind == ColumnType.Kind.OTHER
                ? StagingDialect.of(dialect).fetch(name, column.type())
                : name;
    }

    private static void stream(Statement statement, String sql, RowTaker each) throws SQLException {
        // MySQL's own driver streams only at this one size. For the others, it follows the largest row so far.
        boolean rowByRow =
                statement.getConnection().getMetaData().getDriverName().startsWith("MySQL");
        int fetch = FIRST_FETCH;
        long largest = 1;
        statement.setEscapeProcessing(false);
        statement.setFetchSize(rowByRow ? Integer.MIN_VALUE : fetch);
        try (ResultSet rows = statement instanceof PreparedStatement prepared
                ? prepared.executeQuery()
                : statement.executeQuery(sql)) {
            for (int sinceResize = 1; rows.next(); sinceResize++) {
                largest = Math.max(largest, each.take(rows));
                if (sinceResize == fetch && !rowByRow) {
                    fetch = (int) Math.max(1, Math.min(Math.min(2L * fetch, LARGEST_FETCH), BYTES_PER_FETCH / largest));
                    rows.setFetchSize(fetch);
                    sinceResize = 0;
                }
            }
        }
    }

    /** The most that a row takes, on the heap or encoded and escaped in a statement. */
    public static long bytes(@Nullable Object[] row) {
        long bytes = 0;
        for (Object value : row) {
            long length = value instanceof String text ? text.length() : value instanceof byte[] data ? data.length : 0;
            bytes += BYTES_PER_VALUE + BYTES_PER_CHAR * length;
        }
        return bytes;
    }

    /** Names a row for people, by some of its columns, as in {@code id = 7}. */
    public String describe(@Nullable Object[] row, List<Column> by) {
        return Each.join(by, ", ", column -> column.name() + " = " + shown(row[indexOf(column)]));
    }

    private static String shown(@Nullable Object value) {
        if (value == null) {
            return "NULL";
        }
        String text = value instanceof byte[] bytes
                ? "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, LONGEST_SHOWN))
                : value instanceof Object[] array ? Arrays.deepToString(array) : value.toString();
        String cut = text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "..." : text;
        // Stored text must not be able to command the terminal.
        return cut.replaceAll("\\p{Cc}", "?");
    }
}
