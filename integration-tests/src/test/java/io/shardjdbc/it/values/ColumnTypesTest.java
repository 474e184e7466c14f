package io.shardjdbc.it.values;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.MYSQL_MARIADB_DRIVER;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A column of each type in {@code column-types/}, with awkward values, through every plan that moves rows. */
class ColumnTypesTest {
    private static final String UNORDERED = "unordered: ";

    private record Column(String name, String type, List<String> values, boolean ordered) {}

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, MYSQL_MARIADB_DRIVER, POSTGRESQL})
    void valuesComeThroughEveryPlanUnchanged(Engine engine) throws SQLException, IOException {
        List<Column> columns = columns(engine);
        try (Fixture db = Fixture.create(engine, 2, """
                        tables:
                          typed: {key: id, rule: {type: mod, count: 4}}
                          copied: {key: id, rule: {type: mod, count: 3}}
                          link: {key: owner, rule: {type: mod, count: 2}, unique: per-shard}
                        """);
                Differences plans = new Differences(db)) {
            create(db, columns);
            for (Column column : columns) {
                plans.compare("""
                        SELECT id, # FROM typed
                        SELECT id, #, ROW_NUMBER() OVER (ORDER BY id) AS n FROM typed
                        SELECT target, # FROM link JOIN typed ON typed.id = target WHERE owner = 1""".replace("#", column.name()));
                plans.compare(!column.ordered() ? "" : """
                        SELECT id, # FROM typed ORDER BY # DESC, id LIMIT 6
                        SELECT #, COUNT(*) FROM typed GROUP BY #
                        SELECT DISTINCT # FROM typed
                        SELECT a.id, b.id FROM typed a JOIN typed b ON a.# = b.#""".replace("#", column.name()));
            }
            plans.compare("""
                    INSERT INTO copied SELECT * FROM typed
                    UPDATE typed SET id = id + 101""");
            for (Column column : columns) {
                String exact = engine == POSTGRESQL ? "CAST(# AS text)" : "HEX(CONCAT(#))";
                plans.compare(
                        ("SELECT id, #, " + exact + " AS x FROM copied\nSELECT id, #, " + exact + " AS x FROM typed")
                                .replace("#", column.name()));
            }
        }
    }

    /** Rows 1 to 3 hold the values, row 4 NULLs, and rows 6 and 7 the first two values again, on other shards. */
    private static void create(Fixture db, List<Column> columns) throws SQLException {
        if (db.engine() == POSTGRESQL) {
            db.both(
                    "CREATE TYPE mood AS ENUM ('sad', 'glad')",
                    "CREATE TYPE pair AS (n int, s text)",
                    "CREATE DOMAIN code AS varchar(2) CHECK (VALUE <> '')");
        }
        String definition =
                " (id INT PRIMARY KEY, " + list(columns, column -> column.name() + " " + column.type()) + ")";
        db.both(
                "CREATE TABLE typed" + definition,
                "CREATE TABLE copied" + definition,
                "CREATE TABLE link (owner INT, target INT)",
                "INSERT INTO link VALUES (1, 1), (1, 2), (1, 3), (1, 4)",
                "INSERT INTO typed (id) VALUES (4)");
        for (int id : List.of(1, 2, 3, 6, 7)) {
            db.both("INSERT INTO typed VALUES (" + id + ", "
                    + list(columns, column -> column.values().get(id % 5 - 1)) + ")");
        }
    }

    private static String list(List<Column> columns, Function<Column, String> text) {
        return columns.stream().map(text).collect(Collectors.joining(", "));
    }

    private static List<Column> columns(Engine engine) throws IOException {
        String file = "/column-types/" + (engine == POSTGRESQL ? "postgresql.txt" : "mysql.txt");
        try (InputStream in = ColumnTypesTest.class.getResourceAsStream(file)) {
            List<String> lines = new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#") && (engine.isMariaDb() || !line.startsWith("mariadb: ")))
                    // Connector/J cannot read one from a plain database either.
                    .filter(line -> !engine.usesConnectorJ() || !line.matches("DECIMAL.*ZEROFILL.*"))
                    .toList();
            return IntStream.range(0, lines.size())
                    .mapToObj(i -> column(i, lines.get(i)))
                    .toList();
        }
    }

    private static Column column(int number, String line) {
        List<String> parts = List.of(line.replaceFirst("^\\w+: ", "").split(" \\| ", -1));
        String name = parts.get(0).replaceAll("\\W+", "_") + "_" + number;
        return new Column(name, parts.get(0), parts.subList(1, parts.size()), !line.startsWith(UNORDERED));
    }
}
