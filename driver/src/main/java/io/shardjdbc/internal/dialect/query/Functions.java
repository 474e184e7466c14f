package io.shardjdbc.internal.dialect.query;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells the kind of a function by its name. Keywords that take parentheses count as pure functions. */
public final class Functions {
    private static final String PURE = """
            ABS ACOS ASCII ASIN ATAN ATAN2 BIT_LENGTH CAST CEIL CEILING CHAR CHARACTER CHARACTER_LENGTH CHAR_LENGTH
            COALESCE CONCAT CONCAT_WS COS COT CUBE CUME_DIST DATE DECIMAL DEGREES DENSE_RANK EXP EXTRACT FILTER FIRST_VALUE
            FLOOR GREATEST GROUP GROUPING JOIN JSON_ARRAY JSON_OBJECT JSON_QUERY JSON_TABLE JSON_VALUE COLUMNS LAG
            LAST_VALUE LATERAL LEAD LEAST LEFT LENGTH LN LOG LOG10 LOWER LPAD LTRIM MD5 NTH_VALUE NTILE NULLIF NUMERIC
            OCTET_LENGTH OF OVERLAPS OVERLAY PERCENT_RANK PI POSITION POW POWER RADIANS RANK REGEXP_LIKE REGEXP_REPLACE
            REGEXP_SUBSTR REPEAT REPLACE REVERSE RIGHT ROLLUP ROUND ROW ROW_NUMBER RPAD RTRIM SETS SIGN SIN SQRT SUBSTR
            SUBSTRING TAN TIME TIMESTAMP TO_CHAR TRIM TRUNC UPPER VALUES VARCHAR VARYING ZONE CONFLICT INDEX KEY UNION
            INTERSECT EXCEPT MATERIALIZED LIMIT OFFSET INSERT PARTITION UPDATE""";

    private static final String PURE_ON_MYSQL = """
            ADDDATE ADDTIME AES_DECRYPT AES_ENCRYPT AGAINST BIN BIN_TO_UUID BIT_COUNT CHARSET CHR COERCIBILITY COLLATION
            COMPRESS CONV CONVERT CONVERT_TZ CRC32 DATEDIFF DATETIME DATE_ADD DATE_FORMAT DATE_SUB DAY DAYNAME DAYOFMONTH
            DAYOFWEEK DAYOFYEAR DEFAULT ELT EXPORT_SET FIELD FIND_IN_SET FORMAT FROM_BASE64 FROM_DAYS FROM_UNIXTIME
            GET_FORMAT HEX HOUR IF IFNULL INET6_ATON INET6_NTOA INET_ATON INET_NTOA INSTR INT ISNULL IS_IPV4 IS_IPV6
            JSON_ARRAY_APPEND JSON_ARRAY_INSERT JSON_COMPACT JSON_CONTAINS JSON_CONTAINS_PATH JSON_DEPTH JSON_EXISTS
            JSON_EXTRACT JSON_INSERT JSON_KEYS JSON_LENGTH JSON_MERGE JSON_MERGE_PATCH JSON_MERGE_PRESERVE JSON_OVERLAPS
            JSON_QUOTE JSON_REMOVE JSON_REPLACE JSON_SEARCH JSON_SET JSON_TYPE JSON_UNQUOTE JSON_VALID LAST_DAY LCASE LOCATE
            LOG2 MAKEDATE MAKETIME MAKE_SET MATCH MICROSECOND MID MINUTE MONTH MONTHNAME NVL OCT ORD PERIOD_ADD PERIOD_DIFF
            POINT QUARTER QUOTE REGEXP_INSTR SECOND SEC_TO_TIME SHA SHA1 SHA2 SOUNDEX SPACE STRCMP STR_TO_DATE SUBDATE
            SUBSTRING_INDEX SUBTIME ST_ASTEXT ST_CONTAINS ST_DISTANCE ST_DISTANCE_SPHERE ST_GEOMFROMTEXT ST_INTERSECTS
            ST_WITHIN ST_X ST_Y TIMEDIFF TIMESTAMPADD TIMESTAMPDIFF TIME_FORMAT TIME_TO_SEC TO_BASE64 TO_DAYS TO_SECONDS
            TRUNCATE UCASE UNCOMPRESS UNHEX UUID_TO_BIN VALUE WEEK WEEKDAY WEEKOFYEAR WEIGHT_STRING YEAR YEARWEEK""";

    private static final String PURE_ON_H2 = """
            ARRAY_CONTAINS ARRAY_GET BITAND BITOR BITXOR BTRIM CARDINALITY CASEWHEN CHR CONVERT DATEADD DATEDIFF DATE_TRUNC
            DAY DAYNAME DAY_OF_MONTH DAY_OF_WEEK DAY_OF_YEAR DECODE FORMATDATETIME HASH HEXTORAW HOUR IFNULL INSTR LCASE
            LOCATE MINUTE MONTH MONTHNAME NVL NVL2 PARSEDATETIME QUARTER RAWTOHEX SECOND SPACE STRINGTOUTF8 SYSTEM_RANGE
            TIMESTAMPADD TIMESTAMPDIFF TRANSLATE TRUNCATE UCASE UNNEST UTF8TOSTRING WEEK YEAR""";

    private static final Set<String> CLOCKS = Set.of("""
            CURDATE CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURTIME LOCALTIME LOCALTIMESTAMP NOW UNIX_TIMESTAMP UTC_DATE
            UTC_TIME UTC_TIMESTAMP TRANSACTION_TIMESTAMP STATEMENT_TIMESTAMP""".split("\\s+", -1));
    private static final Set<String> STABLE =
            Set.of("AGE", "CURRENT_SETTING", "VERSION", "INET_SERVER_ADDR", "INET_SERVER_PORT", "PG_IS_IN_RECOVERY");

    private static final String RANDOM = """
            CLOCK_TIMESTAMP GEN_RANDOM_UUID PG_SLEEP RAND RANDOM RANDOM_BYTES RANDOM_UUID SECURE_RAND SLEEP SYSDATE UUID
            UUIDV4 UUIDV7 UUID_GENERATE_V4""";

    private static final String AGGREGATE = """
            ANY_VALUE ARRAY_AGG AVG BIT_AND BIT_AND_AGG BIT_OR BIT_OR_AGG BIT_XOR BIT_XOR_AGG BOOL_AND BOOL_OR CORR COUNT
            COVAR_POP COVAR_SAMP EVERY GROUP_CONCAT JSON_ARRAYAGG JSON_OBJECTAGG LISTAGG MAX MEDIAN MIN MODE PERCENTILE_CONT
            PERCENTILE_DISC STD STDDEV STDDEV_POP STDDEV_SAMP STRING_AGG SUM VARIANCE VAR_POP VAR_SAMP""";

    private static final Pattern LOOKING = Pattern.compile(
            "(?i)(pg|has|current|inet|session|system)_.*|to_reg.*|.*_description|database|schema|user|connection_id");

    private static final Pattern ON_PRIMARY = Pattern.compile("(?i)(next|curr|last|set)val|last_insert_id|uuid_short"
            + "|set_config|.*_(un)?locks?(_.*)?|txid_.*|pg_(notify|current_.*|terminate_backend|cancel_backend)");

    // A stable function of the user's, or one of the server's that reads its catalog, may depend on the node.
    private static final String POSTGRES_KIND = """
            SELECT bool_or(prokind = 'a'),
                   bool_and(provolatile = 'i' OR (provolatile = 's' AND pronamespace = CAST('pg_catalog' AS regnamespace)
                            AND proname !~ '^(pg_|txid_|has_|current_|inet_|to_reg|.*_description$|.*_to_xml)'))
            FROM pg_catalog.pg_proc WHERE proname = ?""";

    private final Dialect dialect;
    private final Map<String, FunctionKind> kinds = new HashMap<>();

    public Functions(Dialect dialect) {
        this.dialect = dialect;
        add(PURE, FunctionKind.PURE);
        add(dialect.isMySqlFamily() ? PURE_ON_MYSQL : dialect == Dialect.H2 ? PURE_ON_H2 : PURE, FunctionKind.PURE);
        CLOCKS.forEach(name -> kinds.put(name, FunctionKind.STABLE));
        STABLE.forEach(name -> kinds.put(name, FunctionKind.STABLE));
        add(RANDOM, FunctionKind.RANDOM);
        add(AGGREGATE, FunctionKind.AGGREGATE);
    }

    private void add(String names, FunctionKind kind) {
        for (String name : names.split("\\s+", -1)) {
            kinds.put(name, kind);
        }
    }

    /** The kind of a function, or null if the database has to be asked. */
    public @Nullable FunctionKind known(String name) {
        FunctionKind kind = kinds.get(name.toUpperCase(Locale.ROOT));
        return kind == null && dialect != Dialect.POSTGRESQL ? FunctionKind.UNPROVEN : kind;
    }

    /** Whether the function or keyword gives the time of the statement or of its transaction. */
    public static boolean readsClock(String name, Dialect dialect) {
        String upper = name.toUpperCase(Locale.ROOT);
        return CLOCKS.contains(upper) && (dialect.isMySqlFamily() || !upper.startsWith("UTC_"));
    }

    /** Whether it is built in, and gives no more than the time or a fact about the server. */
    public static boolean isStable(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        return CLOCKS.contains(upper) || STABLE.contains(upper);
    }

    /** Whether an unproven function is one of the server's own that change nothing. */
    public static boolean onlyLooks(String name) {
        return LOOKING.matcher(name).matches();
    }

    /** Whether it is one of those that write no row, but use a sequence, a lock or the like. */
    public static boolean needsPrimary(String name) {
        return ON_PRIMARY.matcher(name).matches();
    }

    /** Asks PostgreSQL about every function of that name. */
    public static FunctionKind lookUp(Connection connection, String name) throws SQLException {
        Queries.RowReader<FunctionKind> kind = row -> row.getBoolean(1)
                ? FunctionKind.AGGREGATE
                : row.getBoolean(2) ? FunctionKind.PURE : FunctionKind.UNPROVEN;
        return Queries.list(connection, POSTGRES_KIND, kind, name).get(0);
    }
}
