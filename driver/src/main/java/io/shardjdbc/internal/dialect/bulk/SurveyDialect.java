package io.shardjdbc.internal.dialect.bulk;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** How to look at a plain database, and at the statements that it has run, without changing it. */
public record SurveyDialect(Dialect dialect) {
    /** Past this, a sample takes whole pages, so as not to read them all. */
    private static final long MOST_ROWS_SCANNED = 5_000_000;

    /**
     * A statement as the server counts it.
     *
     * @param isDigest whether the text is MySQL's outline of the statement, which is not quite SQL
     */
    public record Counted(String sql, boolean isDigest, long calls, double millis) {}

    /** After this statement, the server lets the session write nothing. */
    public String forbidWrites() {
        return switch (dialect) {
            case MYSQL, MARIADB -> "SET SESSION TRANSACTION READ ONLY";
            case POSTGRESQL -> "SET default_transaction_read_only = on";
            case H2 -> "SELECT 1";
        };
    }

    /** The schemas beside the default one whose tables a configuration could list. */
    public List<String> otherSchemas(Connection connection) throws SQLException {
        String sql = """
                SELECT nspname FROM pg_namespace WHERE nspname ~ '^[a-z0-9_]+$' AND nspname !~ '^(pg_|shard_|information_schema$)'
                  AND nspname <> current_schema() AND has_schema_privilege(oid, 'USAGE')""";
        return dialect == Dialect.POSTGRESQL ? Queries.column(connection, sql) : List.of();
    }

    /** What follows FROM to give about so many of a table's rows, and the same ones each time. */
    public String sample(String from, long rows, long wanted) {
        String table = from + " shard_sample";
        double share = (double) wanted / rows;
        if (share >= 1) {
            return table;
        }
        return dialect == Dialect.POSTGRESQL
                ? "%s TABLESAMPLE %s (%s) REPEATABLE (1)"
                        .formatted(table, rows > MOST_ROWS_SCANNED ? "SYSTEM" : "BERNOULLI", 100 * share)
                : table + " WHERE " + (dialect == Dialect.H2 ? "RAND()" : "RAND(1)") + " < " + share;
    }

    public String statisticsName() {
        return dialect == Dialect.POSTGRESQL
                ? "pg_stat_statements"
                : dialect == Dialect.H2 ? "QUERY_STATISTICS" : "performance_schema";
    }

    /** The statements that the server has counted for this database, the most frequent first. */
    public List<Counted> statistics(Connection connection) throws SQLException {
        String digests = " COUNT_STAR, SUM_TIMER_WAIT / 1e9 FROM performance_schema.events_statements_summary_by_digest"
                + " WHERE SCHEMA_NAME = DATABASE() AND DIGEST_TEXT IS NOT NULL";
        String sql = switch (dialect) {
            // A sample is real SQL, but is cut sooner than the digest.
            case MYSQL ->
                "SELECT IF(%1$s, DIGEST_TEXT, QUERY_SAMPLE_TEXT), %1$s,"
                                .formatted("(COALESCE(QUERY_SAMPLE_TEXT, '') = '' OR QUERY_SAMPLE_TEXT LIKE '%...')")
                        + digests;
            case MARIADB -> "SELECT DIGEST_TEXT, TRUE," + digests;
            case POSTGRESQL -> {
                String schema = Queries.value(
                        connection,
                        "SELECT CAST(extnamespace AS regnamespace) FROM pg_extension WHERE extname = 'pg_stat_statements'");
                yield "SELECT query, FALSE, calls, total_exec_time FROM " + (schema == null ? "" : schema + ".")
                        + "pg_stat_statements JOIN pg_database d ON d.oid = dbid WHERE datname = current_database() AND query IS NOT NULL";
            }
            case H2 ->
                "SELECT SQL_STATEMENT, FALSE, EXECUTION_COUNT, CUMULATIVE_EXECUTION_TIME FROM INFORMATION_SCHEMA.QUERY_STATISTICS";
        };
        return Queries.list(
                connection,
                sql + " ORDER BY 3 DESC",
                row -> new Counted(row.getString(1), row.getBoolean(2), row.getLong(3), row.getDouble(4)));
    }
}
