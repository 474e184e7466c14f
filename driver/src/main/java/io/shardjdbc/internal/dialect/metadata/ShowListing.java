package io.shardjdbc.internal.dialect.metadata;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.Syntax;
import java.util.List;

/**
 * One of MySQL's SHOW statements as a query on the information schema, so that its LIKE and WHERE see logical names.
 *
 * @param columns the select list, with the labels of SHOW
 * @param table the label of the column that LIKE looks at
 */
public record ShowListing(String relation, String schemaColumn, String columns, String table) {
    /** The suffix is what follows {@code Tables_in_} in the label. */
    public static ShowListing tables(String suffix, boolean full) {
        String label = Dialect.MYSQL.quote("Tables_in_" + suffix);
        String columns = "TABLE_NAME AS " + label + (full ? ", TABLE_TYPE AS Table_type" : "");
        return new ShowListing("TABLES", "TABLE_SCHEMA", columns, label);
    }

    public static ShowListing status(Syntax syntax) {
        String columns = """
                TABLE_NAME AS Name, ENGINE AS Engine, VERSION AS Version, ROW_FORMAT AS Row_format, TABLE_ROWS AS `Rows`,
                AVG_ROW_LENGTH AS Avg_row_length, DATA_LENGTH AS Data_length, MAX_DATA_LENGTH AS Max_data_length,
                INDEX_LENGTH AS Index_length, DATA_FREE AS Data_free, `AUTO_INCREMENT` AS `Auto_increment`,
                CREATE_TIME AS Create_time, UPDATE_TIME AS Update_time, CHECK_TIME AS Check_time,
                TABLE_COLLATION AS `Collation`, `CHECKSUM` AS `Checksum`, CREATE_OPTIONS AS Create_options,
                TABLE_COMMENT AS `Comment`""";
        String more = ", MAX_INDEX_LENGTH AS Max_index_length, `TEMPORARY` AS `Temporary`";
        return new ShowListing(
                "TABLES", "TABLE_SCHEMA", columns + (syntax.dialect() == Dialect.MARIADB ? more : ""), "Name");
    }

    public static ShowListing triggers() {
        String columns = """
                TRIGGER_NAME AS `Trigger`, EVENT_MANIPULATION AS `Event`, EVENT_OBJECT_TABLE AS `Table`,
                ACTION_STATEMENT AS `Statement`, ACTION_TIMING AS Timing, CREATED AS Created, SQL_MODE AS sql_mode,
                `DEFINER` AS `Definer`, CHARACTER_SET_CLIENT AS character_set_client,
                COLLATION_CONNECTION AS collation_connection, DATABASE_COLLATION AS `Database Collation`""";
        return new ShowListing("TRIGGERS", "TRIGGER_SCHEMA", columns, "`Table`");
    }

    /** {@code like} and {@code where} are the user's own SQL, or empty. */
    public String query(String database, String like, String where, Syntax syntax) {
        String name = "CONVERT(" + table + " USING utf8mb4) COLLATE utf8mb4_"
                + (syntax.tablesIgnoreCase() ? "general_ci" : "bin");
        String condition = like.isEmpty() ? where : name + " LIKE " + like;
        List<String> parts = List.of(
                "SELECT shown.* FROM (SELECT " + columns + " FROM information_schema." + relation,
                "WHERE " + schemaColumn + " = " + Literals.string(database, syntax) + ") AS shown",
                condition.isEmpty() ? "" : "WHERE " + condition,
                "ORDER BY CAST(" + table + " AS BINARY)");
        return String.join("\n", parts);
    }

    /** The name as SHOW CREATE quotes it. */
    public static String quote(String name, Syntax syntax) {
        return (syntax.ansiQuotes() ? Dialect.POSTGRESQL : Dialect.MYSQL).quote(name);
    }
}
