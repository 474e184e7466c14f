package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.bulk.CaptureDialect;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A condition on rows, with a value in transit for each of its placeholders. */
public record RowFilter(String condition, List<ColumnType> types, List<@Nullable Object> values) {
    /** As many rows as one condition should name. */
    public static final int MOST_ROWS = 500;

    public static final RowFilter ALL = new RowFilter("1 = 1", List.of(), List.of());

    private static RowFilter empty() {
        return new RowFilter("", new ArrayList<>(), new ArrayList<>());
    }

    /** The rows that the database holds equal to one of these in the columns, NULLs included. There must be one. */
    public static RowFilter matching(RowFormat columns, List<@Nullable Object[]> rows) {
        RowFilter filter = empty();
        int width = columns.columns().size();
        if (width == 0) {
            return ALL;
        } else if (width == 1 && rows.stream().allMatch(row -> row[0] != null)) {
            return filter.saying(
                    name(columns, 0) + " IN (" + Each.join(rows, ", ", row -> filter.bind(columns, 0, row)) + ")");
        }
        return filter.saying(Each.join(rows, " OR ", row -> "(" + filter.equal(columns, width, row) + ")"));
    }

    /** The rows that sort after these values of a key, which has no NULLs. */
    public static RowFilter after(RowFormat key, @Nullable Object[] last) {
        RowFilter filter = empty();
        List<Integer> positions = IntStream.range(0, last.length).boxed().toList();
        if (new CaptureDialect(key.dialect()).seeksByRowValue()) {
            return filter.saying(
                    "(" + key.names() + ") > (" + Each.join(positions, ", ", i -> filter.bind(key, i, last)) + ")");
        }
        return filter.saying(Each.join(
                positions,
                " OR ",
                i -> "(" + (i == 0 ? "" : filter.equal(key, i, last) + " AND ") + name(key, i) + " > "
                        + filter.bind(key, i, last) + ")"));
    }

    /** An ending for {@link #scan}. It names the table, since a bare name would mean the text that is selected. */
    public static String first(long rows, RowFormat key) {
        return "ORDER BY " + key.each("t."::concat, ", ") + " LIMIT " + rows;
    }

    private String equal(RowFormat columns, int width, @Nullable Object[] row) {
        StringJoiner terms = new StringJoiner(" AND ");
        for (int i = 0; i < width; i++) {
            terms.add(name(columns, i) + (row[i] == null ? " IS NULL" : " = " + bind(columns, i, row)));
        }
        return terms.toString();
    }

    private static String name(RowFormat columns, int position) {
        return columns.dialect().quote(columns.columns().get(position).name());
    }

    private String bind(RowFormat columns, int position, @Nullable Object[] row) {
        ColumnType type = columns.columns().get(position).type();
        types.add(type);
        values.add(row[position]);
        return StagingDialect.of(columns.dialect()).placeholder(type);
    }

    private RowFilter saying(String text) {
        return new RowFilter(text, types, values);
    }

    /** The {@code ending} follows the condition. */
    public RowSource scan(Connection connection, RowFormat format, Shard table, String ending) throws SQLException {
        return format.scan(connection, table.qualifiedName() + " t WHERE " + condition + " " + ending, types, values);
    }

    public List<@Nullable Object[]> list(Connection connection, RowFormat format, Shard table, String ending)
            throws SQLException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        scan(connection, format, table, ending).forEach(rows::add);
        return rows;
    }

    /** The {@code head} is the statement up to its WHERE. */
    public void delete(Connection connection, Dialect dialect, String head) throws SQLException {
        StagingDialect.of(dialect)
                .write(connection, head + " WHERE " + condition, types, List.<@Nullable Object[]>of(values.toArray()));
    }

    public long count(Connection connection, Dialect dialect, Shard table) throws SQLException {
        String sql = "SELECT COUNT(*) FROM " + table.qualifiedName() + " WHERE " + condition;
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < types.size(); i++) {
                StagingDialect.of(dialect).bind(statement, i + 1, types.get(i), values.get(i));
            }
            try (ResultSet row = statement.executeQuery()) {
                row.next();
                return row.getLong(1);
            }
        }
    }

    public static <T> List<List<T>> inPortions(List<T> rows) {
        return IntStream.iterate(0, from -> from < rows.size(), from -> from + MOST_ROWS)
                .mapToObj(from -> rows.subList(from, Math.min(rows.size(), from + MOST_ROWS)))
                .toList();
    }
}
