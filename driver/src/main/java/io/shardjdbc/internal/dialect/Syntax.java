package io.shardjdbc.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/**
 * How a session reads SQL text: the dialect, and the settings that change where a token ends or what a name means.
 *
 * @param version the server's, as MySQL's conditional comments spell it: 101119 for 10.11.19
 * @param zeroGeneratesId whether 0 in an AUTO_INCREMENT column asks for a new id
 * @param unionZeroesDates whether a union turns a stored date with a zero month or day, or an invalid one, into zeros
 */
public record Syntax(
        Dialect dialect,
        int version,
        Folding folding,
        boolean tablesIgnoreCase,
        boolean columnsIgnoreCase,
        boolean backslashEscapes,
        boolean ansiQuotes,
        boolean pipesConcatenate,
        boolean zeroGeneratesId,
        boolean unionZeroesDates,
        NullOrder nullOrder) {

    /** Where NULL sorts unless the statement says. */
    public enum NullOrder {
        LOW,
        HIGH,
        FIRST,
        LAST
    }

    /** What becomes of an unquoted name. */
    public enum Folding {
        NONE,
        LOWER,
        UPPER
    }

    public static Syntax read(Connection connection) throws SQLException {
        DatabaseMetaData server = connection.getMetaData();
        Dialect dialect = Dialect.of(server);
        String query = switch (dialect) {
            case MYSQL, MARIADB -> "SELECT @@sql_mode, @@lower_case_table_names, @@version";
            case POSTGRESQL -> "SHOW standard_conforming_strings";
            case H2 ->
                "SELECT MAX(SETTING_VALUE) FROM INFORMATION_SCHEMA.SETTINGS"
                        + " WHERE SETTING_NAME = 'CASE_INSENSITIVE_IDENTIFIERS'";
        };
        return Queries.row(connection, query, row -> switch (dialect) {
            case MYSQL, MARIADB -> mySql(dialect, version(row.getString(3)), row.getString(1), row.getInt(2) != 0);
            case POSTGRESQL -> postgres("off".equals(row.getString(1)));
            case H2 -> h2(server, "true".equalsIgnoreCase(row.getString(1)));
        });
    }

    private static Syntax mySql(Dialect dialect, int version, String sqlMode, boolean tablesIgnoreCase) {
        List<String> modes = List.of(sqlMode.split(","));
        return new Syntax(
                dialect,
                version,
                Folding.NONE,
                tablesIgnoreCase,
                true,
                !modes.contains("NO_BACKSLASH_ESCAPES"),
                modes.contains("ANSI_QUOTES"),
                modes.contains("PIPES_AS_CONCAT"),
                !modes.contains("NO_AUTO_VALUE_ON_ZERO"),
                modes.contains("NO_ZERO_IN_DATE") || modes.contains("NO_ZERO_DATE"),
                NullOrder.LOW);
    }

    public static Syntax postgres(boolean backslashEscapes) {
        return new Syntax(
                Dialect.POSTGRESQL,
                0,
                Folding.LOWER,
                false,
                false,
                backslashEscapes,
                true,
                true,
                false,
                false,
                NullOrder.HIGH);
    }

    private static Syntax h2(DatabaseMetaData server, boolean ignoreCase) throws SQLException {
        NullOrder nulls = server.nullsAreSortedAtStart() ? NullOrder.FIRST : NullOrder.LAST;
        if (server.nullsAreSortedLow() || server.nullsAreSortedHigh()) {
            nulls = server.nullsAreSortedLow() ? NullOrder.LOW : NullOrder.HIGH;
        }
        return new Syntax(
                Dialect.H2, 0, folding(server), ignoreCase, ignoreCase, false, true, true, false, false, nulls);
    }

    private static Folding folding(DatabaseMetaData server) throws SQLException {
        if (server.storesUpperCaseIdentifiers()) {
            return Folding.UPPER;
        }
        return server.storesLowerCaseIdentifiers() ? Folding.LOWER : Folding.NONE;
    }

    private static int version(String text) {
        String[] parts = text.split("\\D+", 4);
        return Integer.parseInt(parts[0]) * 10_000 + Integer.parseInt(parts[1]) * 100 + Integer.parseInt(parts[2]);
    }

    /** For text that MySQL prints: it has backslash escapes in every SQL mode, and conditional comments to keep. */
    public Syntax asPrinted() {
        return new Syntax(
                dialect, -1, folding, tablesIgnoreCase, true, true, ansiQuotes, false, true, false, nullOrder);
    }

    /** The name that the database stores for an unquoted one. */
    public String fold(String unquoted) {
        return switch (folding) {
            case NONE -> unquoted;
            case UPPER -> unquoted.toUpperCase(Locale.ROOT);
            case LOWER -> dialect == Dialect.POSTGRESQL ? lowerAscii(unquoted) : unquoted.toLowerCase(Locale.ROOT);
        };
    }

    private static String lowerAscii(String name) {
        char[] letters = name.toCharArray();
        for (int i = 0; i < letters.length; i++) {
            if (letters[i] >= 'A' && letters[i] <= 'Z') {
                letters[i] = Character.toLowerCase(letters[i]);
            }
        }
        return new String(letters);
    }

    public boolean has(Feature feature) {
        return feature.isIn(dialect);
    }

    public boolean nullsFirst(boolean descending) {
        return nullOrder == NullOrder.FIRST || nullOrder == (descending ? NullOrder.HIGH : NullOrder.LOW);
    }

    public boolean sameTable(String first, String second) {
        return tablesIgnoreCase ? first.equalsIgnoreCase(second) : first.equals(second);
    }

    public boolean sameColumn(String first, String second) {
        return columnsIgnoreCase ? first.equalsIgnoreCase(second) : first.equals(second);
    }

    public String quote(String name) {
        return dialect.quote(name);
    }
}
