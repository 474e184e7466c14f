package io.shardjdbc.it.jdbc;

import io.shardjdbc.testkit.Engine;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table {@code typed} with a column of each type that a database has: rows 1 and 2 hold values, row 3 NULLs. */
final class EveryType {
    private static final String UUID =
            "UUID | '123e4567-e89b-12d3-a456-426614174000' | '00000000-0000-0000-0000-000000000000'";
    private static final List<String> COMMON = List.of(
            "SMALLINT | -7 | 300",
            "INT | 1 | -2147483648",
            "BIGINT | 0 | 9223372036854775807",
            "DECIMAL(12,4) | 12.5000 | -0.0001",
            "REAL | 1.1 | -3e10",
            "DOUBLE PRECISION | 2 | 1.25e-7",
            "BOOLEAN | TRUE | FALSE",
            "CHAR(5) | 'ab' | '1'",
            "VARCHAR(40) | '42' | 'Zoë 😀'",
            "DATE | '2024-02-29' | '1969-12-31'",
            "TIME(6) | '23:59:58.123456' | '00:00:00'");
    private static final List<String> MYSQL = List.of(
            "TINYINT | -128 | 5",
            "TINYINT(1) | 5 | 0",
            "INT UNSIGNED | 4294967295 | 0",
            "BIGINT UNSIGNED | 18446744073709551615 | 3",
            "FLOAT | 1.1 | 100",
            "DATETIME(6) | '2024-03-31 02:30:00.000001' | '1000-01-01 00:00:00'",
            "TIMESTAMP(3) NULL | '2024-01-31 23:30:00.250' | '1971-01-01 00:00:00'",
            "YEAR | 2024 | 1901",
            "TEXT | 'long' | ''",
            "VARBINARY(8) | x'00ff' | x'31'",
            "BLOB | x'00ff10' | ''",
            "BIT(1) | b'1' | b'0'",
            "BIT(12) | b'100000000101' | b'0'",
            "ENUM('b','a') | 'a' | 'b'",
            "SET('x','y') | 'x,y' | ''",
            "JSON | '{\"a\": 1}' | 'null'");
    private static final List<String> POSTGRESQL = List.of(
            "TIMESTAMP | '2024-03-31 02:30:00.000001' | '1000-01-01 00:00:00'",
            "TIMESTAMPTZ | '2024-01-31 23:30:00.25+05:30' | '1971-01-01 00:00:00Z'",
            "TIMETZ | '12:00:00+02' | '01:00:00Z'",
            "INTERVAL | '1 year 2 days 03:04:05.5' | '0'",
            "TEXT | 'long' | ''",
            "BYTEA | '\\x00ff' | ''",
            "JSONB | '{\"a\": 1}' | 'null'",
            "INT[] | '{1,NULL,3}' | '{{1,2},{3,4}}'",
            "TEXT[] | '{\"a,b\",c}' | '{}'",
            "INET | '10.0.0.1' | '::1'",
            "POINT | '(1,2)' | '(0.5,-1)'",
            "BIT(3) | B'101' | B'000'",
            "XML | '<a/>' | '<b>c</b>'");
    private static final List<String> H2 = List.of(
            "TINYINT | -128 | 5",
            "TIMESTAMP | '2024-03-31 02:30:00.000001' | '1900-01-01 00:00:00'",
            "TIMESTAMP WITH TIME ZONE | '2024-01-31 23:30:00.25+05:30' | '1971-01-01 00:00:00Z'",
            "INTERVAL DAY | INTERVAL '3' DAY | INTERVAL '-1' DAY",
            "CLOB | 'long' | ''",
            "VARBINARY(8) | X'00ff' | X'31'",
            "BLOB | X'00ff10' | X''",
            "INT ARRAY | ARRAY[1,NULL,3] | ARRAY[]");

    private EveryType() {}

    static String[] statements(Engine engine) {
        List<String> own = engine.isMySqlFamily() ? MYSQL : engine == Engine.H2 ? H2 : POSTGRESQL;
        List<String> columns = Stream.of(COMMON, own, engine.isMySql() ? List.<String>of() : List.of(UUID))
                .flatMap(List::stream)
                .toList();
        String definitions = IntStream.range(0, columns.size())
                .mapToObj(i -> "c" + i + " " + part(columns.get(i), 0))
                .collect(Collectors.joining(", "));
        return new String[] {
            "CREATE TABLE typed (id INT PRIMARY KEY, " + definitions + ")"
                    + (engine.isMySqlFamily() ? " CHARSET utf8mb4" : ""),
            insert(1, columns),
            insert(2, columns),
            "INSERT INTO typed (id) VALUES (3)"
        };
    }

    private static String insert(int id, List<String> columns) {
        return columns.stream()
                .map(column -> part(column, id))
                .collect(Collectors.joining(", ", "INSERT INTO typed VALUES (" + id + ", ", ")"));
    }

    private static String part(String column, int index) {
        return column.split(" \\| ", -1)[index];
    }
}
