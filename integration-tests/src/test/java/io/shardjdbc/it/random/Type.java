package io.shardjdbc.it.random;

import io.shardjdbc.testkit.Engine;
import java.util.List;

/**
 * The types of columns and expressions, each with a few awkward values; few, so that joins and groups find matches.
 * Arithmetic is done only on types whose values keep it exact and in range, so that its order cannot matter.
 */
enum Type {
    INT("INT", "1|2|3|4|5|6|0|-1|-3|12"),
    TEXT("VARCHAR(60)", "'a'|'A'|'b'|'B'|'á'|'a '|'ab'|'Ab'|'émile'|'Emile'|'zoë'|''|'_x'|'张伟'|'it''s'|'?'|'t1'"),
    DECIMAL("DECIMAL(12,2)", "1.00|2.50|0.00|-0.01|3.33|10.10|-7.25|99999.99"),
    DOUBLE("DOUBLE PRECISION", "1.0|0.125|-2.5|0.0|3.75|1024.5"),
    DATE(
            "DATE",
            "DATE '2025-01-01'|DATE '2025-01-31'|DATE '2025-02-01'|DATE '2025-02-28'|DATE '2025-03-15'"
                    + "|DATE '2024-12-31'"),
    DATETIME(
            "DATETIME(6)",
            "TIMESTAMP(6)",
            "TIMESTAMP(6)",
            "TIMESTAMP '2025-01-01 00:00:00'|TIMESTAMP '2025-01-31 23:59:59.999999'|TIMESTAMP '2025-02-01 00:00:00'"
                    + "|TIMESTAMP '2025-02-14 12:30:00.5'|TIMESTAMP '2025-03-30 02:30:00'"
                    + "|TIMESTAMP '2024-12-31 23:00:00'"),
    LONG("BIGINT", "1|2|3|0|-3|4294967298|9007199254740993|9223372036854775807|-9223372036854775807"),
    WIDE_DECIMAL("DECIMAL(38,10)", "1.5|0.0000000001|-0.0000000001|1234567890123456789012345.0123456789|0.0"),
    FLOAT("FLOAT", "REAL", "REAL", "1.5|1.0000001|1.0000002|-0.1|16777216.0|0.0"),
    BOOLEAN("BOOLEAN", "TRUE|FALSE"),
    CHAR("CHAR(3)", "'x'|'y'|'xy'|'xyz'|''"),
    /** Text under a collation that goes by code points, whatever the other columns use. */
    EXACT_TEXT(
            "VARCHAR(20) COLLATE utf8mb4_nopad_bin",
            "VARCHAR(20) COLLATE \"C\"",
            "VARCHAR(20)",
            "'a'|'A'|'a '|'B'|'é'|'😀'|'\"'|'{,}'|'NULL'|''"),
    BINARY("VARBINARY(60)", "BYTEA", "VARBINARY(60)", "X'01'|X'00'|X'0100'|X'7f'|X'80'|X'ff27'|X''"),
    ENUM("ENUM('low','mid','high')", "level", "ENUM('low','mid','high')", "'low'|'mid'|'high'"),
    UUID(
            "UUID",
            "'00000000-0000-1000-8000-000000000002'|'00000001-0000-1000-8000-000000000001'"
                    + "|'f47ac10b-58cc-4372-a567-0e02b2c3d479'|'7fffffff-ffff-4fff-bfff-ffffffffffff'"),
    BIT("BIT(4)", "BIT(4)", null, "B'0001'|B'0000'|B'1010'|B'1111'"),
    TIME("TIME(3)", "TIME '12:00:00'|TIME '00:00:00'|TIME '23:59:59.999'|TIME '12:00:00.001'"),
    INSTANT(
            "TIMESTAMP(6) NULL",
            "TIMESTAMP(6) WITH TIME ZONE",
            "TIMESTAMP(6) WITH TIME ZONE",
            "'2025-01-01 00:00:00'|'2025-10-26 01:30:00.000001'|'1970-01-02 00:00:00'|'2038-01-01 00:00:00'"),
    ARRAY(null, "INT[]", null, "'{1,2}'|'{}'|'{NULL}'|'{1,2,3}'|'{{1},{2}}'"),
    /** Longer than a server expects of an expression. Values differ early, since MySQL sorts by the start alone. */
    LONG_TEXT(
            "MEDIUMTEXT",
            "TEXT",
            "VARCHAR",
            "'p'|'Paris'|''|CONCAT('q', REPEAT('x', 700))|CONCAT('r', REPEAT('é', 5000))|REPEAT('s', 66000)"),
    FRACTION("DECIMAL(4,4)", "-0.1234|0.1234|0.9999|-0.0001|0.0"),
    YEAR("YEAR", null, null, "0|1901|1999|2000|2155"),
    /** MySQL's default mode rejects these. */
    ZERO_DATE("DATE", null, null, "'0000-00-00'|'2025-00-00'|'2025-01-00'|'2025-01-01'|'0001-01-01'"),
    /** Only ever selected or taken apart: not every database can compare it. */
    JSON("JSON", "'{\"b\": 1,  \"a\": \"é\"}'|'null'|'\"x\"'|'1.50'|'{\"a\": \"Paris\"}'|'{\"a\": \"Porto\"}'"),
    /** An average or the like, which is shown and sorted but not used further. */
    OPAQUE(null, "");

    static final List<Type> COMMON = List.of(INT, TEXT, DECIMAL, DOUBLE, DATE, DATETIME, LONG);

    private final String mariaDb;
    private final String postgres;
    private final String h2;
    private final String literals;

    Type(String everywhere, String literals) {
        this(everywhere, everywhere, everywhere, literals);
    }

    Type(String mariaDb, String postgres, String h2, String literals) {
        this.mariaDb = mariaDb;
        this.postgres = postgres;
        this.h2 = h2;
        this.literals = literals;
    }

    /** Null if the database has no such column type. */
    String declaration(Engine engine) {
        if (engine.isMySql()) {
            return switch (this) {
                case UUID, ZERO_DATE -> null;
                case EXACT_TEXT -> "VARCHAR(20) COLLATE utf8mb4_0900_bin";
                default -> mariaDb;
            };
        }
        return engine.isMariaDb() ? mariaDb : engine == Engine.POSTGRESQL ? postgres : h2;
    }

    List<String> literals(Engine engine) {
        String spelt = this == BINARY && engine == Engine.POSTGRESQL ? literals.replace("X'", "'\\x") : literals;
        return List.of(spelt.split("\\|"));
    }

    /** Whether its literals can be bound as they are. */
    boolean bindable() {
        return COMMON.contains(this);
    }

    /** Not where the database has none, or where their type depends on whether its plan has a temporary table. */
    boolean hasMinAndMax(Engine engine) {
        List<Type> without = switch (engine) {
            case MARIADB, MARIADB_CONNECTOR_J, MYSQL, MYSQL_MARIADB_DRIVER -> List.of(JSON, CHAR, BOOLEAN, BIT);
            case POSTGRESQL -> List.of(JSON, BOOLEAN, BINARY, UUID, BIT);
            case H2 -> List.of(JSON, CHAR);
        };
        return !without.contains(this);
    }
}
