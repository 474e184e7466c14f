package io.shardjdbc.internal.dialect.staging;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.error.Errors;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.YearMonth;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

record MySqlStaging(boolean mariaDb) implements StagingDialect {
    static final StagingDialect MYSQL = new MySqlStaging(false);
    static final StagingDialect MARIADB = new MySqlStaging(true);

    private static final int TABLE_READ_TWICE = 1137;
    private static final Pattern PRIMARY_KEY = Pattern.compile("(CONSTRAINT \\w+ )?PRIMARY KEY");

    /**
     * The key of a table that has no other, since a server may require one. It keeps rows in their order of arrival
     * and, unlike AUTO_INCREMENT, leaves LAST_INSERT_ID() alone. A replica could not repeat its default, so under
     * binlog_format MIXED the server logs by rows, which leaves temporary tables out.
     */
    private static final String ARRIVAL = "shard_arrival BIGINT UNSIGNED NOT NULL DEFAULT (UUID_SHORT()) INVISIBLE";

    private static final Pattern EMPTY_MEMBER = Pattern.compile("(?i)^enum\\((.*,)?''[,)]");
    private static final Pattern PLAIN_TEXT = Pattern.compile("[ -~&&[^?\\\\]]*\\)");
    private static final String NO_MEMBER = "(an invalid ENUM value)";
    private static final Pattern SPATIAL = Pattern.compile("(?i)(geom|multi|point|linestring|polygon|vector).*");
    private static final Pattern FULL_YEAR = Pattern.compile("(?i)year(\\(4\\))?");
    private static final Pattern ZERO_DATE = Pattern.compile("[-0:. ]+");
    private static final int INDEX_PREFIX = 100;
    private static final char LAST_ASCII = 127;

    /**
     * Longer than the text of any number or time. Left to itself, the server reckons too few characters for some, such
     * as -0.1234, and a union cuts them to that.
     */
    private static final String AS_NUMERAL = " AS CHAR(400))";

    /** Neither strict nor particular about dates and zero ids, as the session that stored a value may have been. */
    private static final String LENIENT = "ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO";

    private static boolean isBytes(ColumnType type) {
        return type.kind() == Kind.BINARY
                || (type.kind() == Kind.OTHER && SPATIAL.matcher(type.sql()).matches());
    }

    /**
     * Text travels as the bytes of its UTF-8. As text it would pass through the session's character sets, which may
     * lack some of its characters, as after SET NAMES utf8.
     */
    private static boolean isText(ColumnType type) {
        return type.charset() != null || type.kind() == Kind.JSON;
    }

    @Override
    public String fetch(String expression, ColumnType type) {
        if (isText(type)) {
            // A cast makes NULL of a value that is longer than max_allowed_packet. CONVERT does not, but reckons one
            // byte for each character, so the NULL beside it lends the length of a LONGBLOB.
            String utf8 = "CONVERT(" + withoutErrorValue(expression, type) + " USING utf8mb4)";
            return type.isUnbounded()
                    ? "COALESCE(CONVERT(" + utf8 + " USING binary), CAST(NULL AS BINARY(17000000)))"
                    : "CAST(" + utf8 + " AS BINARY)";
        }
        return switch (type.kind()) {
            case TEXT, BINARY -> expression;
            // The server prints only six digits of a FLOAT.
            case FLOAT -> "CAST(" + expression + " + 0e0" + AS_NUMERAL;
            case BIT -> "CAST(" + expression + " + 0" + AS_NUMERAL;
            case INTEGER, DECIMAL, DOUBLE, DATE, TIME, DATETIME, INSTANT -> "CAST(" + expression + AS_NUMERAL;
            default -> isBytes(type) ? expression : "CAST(" + expression + " AS CHAR)";
        };
    }

    /**
     * What an ENUM holds in place of an invalid value reads as empty, so it must be told from an empty member. The
     * expression may stand only once, so the members are spelt out, where the catalog cannot have spoilt them.
     */
    private static String withoutErrorValue(String expression, ColumnType type) {
        String members = type.sql().substring(type.sql().indexOf('(') + 1);
        return EMPTY_MEMBER.matcher(type.sql()).find()
                        && PLAIN_TEXT.matcher(members).matches()
                ? "ELT(" + expression + " + 1, '" + NO_MEMBER + "', " + members
                : expression;
    }

    @Override
    public @Nullable Object read(ResultSet row, int column, ColumnType type) throws SQLException {
        if (isBytes(type)) {
            return row.getBytes(column);
        }
        if (isText(type)) {
            byte[] bytes = row.getBytes(column);
            return bytes == null ? null : new String(bytes, UTF_8);
        }
        String text = row.getString(column);
        // An expression prints the zero year as 0, which would be read back as 2000.
        return "0".equals(text) && FULL_YEAR.matcher(type.sql()).matches() ? "0000" : text;
    }

    /** Not for other character sets, since converting to one replaces what it lacks, where storing would fail. */
    private static boolean isBoundAsUtf8(ColumnType type) {
        return type.charset() == null
                ? type.kind() == Kind.JSON
                : type.charset().equals("utf8mb4");
    }

    @Override
    public String placeholder(ColumnType type) {
        return isBoundAsUtf8(type)
                ? "CONVERT(? USING utf8mb4)" + (type.collation() == null ? "" : " COLLATE " + type.collation())
                : "?";
    }

    @Override
    public void bind(PreparedStatement statement, int index, ColumnType type, @Nullable Object value)
            throws SQLException {
        if (value == null) {
            statement.setNull(index, Types.VARCHAR);
        } else if (value instanceof byte[] bytes) {
            statement.setBytes(index, bytes);
        } else if (type.kind() == Kind.INTEGER || type.kind() == Kind.DECIMAL || type.kind() == Kind.BIT) {
            // As text, a number would be compared as a double, and stored in a BIT as its characters.
            statement.setBigDecimal(index, new BigDecimal((String) value));
        } else if (isBoundAsUtf8(type) && ((String) value).chars().anyMatch(each -> each > LAST_ASCII)) {
            // Not for ASCII, which every session takes, since Connector/J sends bytes at twice their size.
            // Given an array, it would tell the server that a prepared statement's value is text.
            byte[] utf8 = ((String) value).getBytes(UTF_8);
            statement.setBinaryStream(index, new ByteArrayInputStream(utf8), utf8.length);
        } else {
            statement.setString(index, (String) value);
        }
    }

    @Override
    public String description(String expression) {
        return "%1$s, CHARSET(%1$s), COLLATION(%1$s)".formatted(expression);
    }

    @Override
    public ColumnType describe(ResultSet row, int n) throws SQLException {
        return MySqlExpressionTypes.describe(row, n);
    }

    @Override
    public ColumnType holding(ColumnType type, Object value) throws SQLException {
        return MySqlExpressionTypes.holding(type, value);
    }

    // JSON_TABLE turns a date that sql_mode forbids into NULL on MySQL, and into the zero date on MariaDB. Its columns
    // cannot be NOT NULL.
    @Override
    public boolean keepsDateInline(Field field, String date) {
        int month = Integer.parseInt(date, 5, 7, 10);
        int day = Integer.parseInt(date, 8, 10, 10);
        int year = Integer.parseInt(date, 0, 4, 10);
        return month == 0
                ? mariaDb && !field.notNull() && ZERO_DATE.matcher(date).matches()
                : YearMonth.of(year, month).isValidDay(day);
    }

    @Override
    public String insertAsStored() {
        return insertUnder(LENIENT);
    }

    @Override
    public String insertAsStored(List<Field> fields, List<@Nullable Object[]> rows) {
        for (int i = 0; i < fields.size(); i++) {
            int field = i;
            // That is what an ENUM holds in place of an invalid value, and no strict session can store it.
            if (fields.get(i).type().kind() == Kind.ENUM
                    && rows.stream().anyMatch(row -> "".equals(row[field]) || NO_MEMBER.equals(row[field]))) {
                return insertAsStored();
            }
        }
        return insertUnder(LENIENT + ",STRICT_ALL_TABLES");
    }

    private String insertUnder(String mode) {
        return mariaDb ? under(mode) + "INSERT INTO " : "INSERT /*+ SET_VAR(sql_mode = '" + mode + "') */ INTO ";
    }

    /** What runs the next statement under an sql_mode. MySQL has nothing of the kind for CREATE. */
    private String under(String mode) {
        return mariaDb ? "SET STATEMENT sql_mode = '" + mode + "' FOR " : "";
    }

    @Override
    public String logsStagedRows() {
        return "SELECT @@log_bin AND @@binlog_format = 'STATEMENT'";
    }

    @Override
    public boolean fitsInline(ColumnType type) {
        return switch (type.kind()) {
            case INTEGER, DECIMAL, FLOAT, DOUBLE -> !type.isZeroFilled();
            case TEXT, BINARY, DATE, TIME, DATETIME, INSTANT -> true;
            case JSON -> !mariaDb;
            // The catalog or the connection may have spoilt other members, and JSON_TABLE would make NULL of them.
            case ENUM, OTHER ->
                !mariaDb && !isBytes(type) && type.sql().chars().allMatch(each -> each <= LAST_ASCII && each != '?');
            default -> false;
        };
    }

    @Override
    public boolean fitsInlineAtNeed(ColumnType type) {
        return !mariaDb
                && (type.kind() == Kind.BINARY || !isBytes(type))
                && !type.sql().contains("?");
    }

    @Override
    public Inline inline(List<Field> fields, List<@Nullable Object[]> rows) {
        return JsonTable.of(fields, rows);
    }

    @Override
    public SQLException explain(SQLException error) {
        return error.getErrorCode() != TABLE_READ_TWICE
                ? error
                : Errors.refused(
                        "MySQL cannot read a temporary table twice in one statement, and the rows of this WITH"
                                + " query need one. Write the query out at each use, or select fewer rows and no spatial column.");
    }

    @Override
    public String createTable(String name, List<String> definitions, TableScope scope) {
        boolean keyed =
                definitions.stream().anyMatch(each -> PRIMARY_KEY.matcher(each).lookingAt());
        return under(LENIENT) + "CREATE TEMPORARY TABLE " + name + " (" + String.join(", ", definitions) + ", "
                + ARRIVAL + (keyed ? ")" : " PRIMARY KEY)");
    }

    @Override
    public List<String> indexDefinitions(List<Field> indexed) {
        return indexed.stream()
                .filter(field ->
                        field.type().kind() != Kind.JSON && field.type().kind() != Kind.OTHER)
                .map(field -> "KEY (" + field.name() + (isLong(field.type()) ? "(" + INDEX_PREFIX + "))" : ")"))
                .toList();
    }

    private static boolean isLong(ColumnType type) {
        boolean string = type.kind() == Kind.TEXT || type.kind() == Kind.BINARY;
        return string && (type.length() == 0 || type.length() > INDEX_PREFIX);
    }

    @Override
    public String dropTable(String name, TableScope scope) {
        return "DROP TEMPORARY TABLE IF EXISTS " + name;
    }

    @Override
    public String identical(String column, ColumnType type) {
        return switch (type.kind()) {
            case TEXT, ENUM, JSON ->
                "CAST(CONVERT(" + withoutErrorValue(column, type)
                        + " USING utf8mb4) AS BINARY) <=> CAST(CONVERT(? USING utf8mb4) AS BINARY)";
            case FLOAT -> column + " + 0e0 <=> ?";
            default -> column + " <=> ?";
        };
    }

    @Override
    public String oneRowWhere(String table, String condition) {
        return " WHERE " + condition + " LIMIT 1";
    }
}
