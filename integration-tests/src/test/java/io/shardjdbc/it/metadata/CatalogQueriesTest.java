package io.shardjdbc.it.metadata;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.it.differential.Step;
import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogQueriesTest {
    private static final Shop SHOP = new Shop();
    private static final String MUST_FAIL = "fails: ";

    @AfterAll
    static void close() throws SQLException {
        SHOP.close();
    }

    /** A line of the file is a statement; see {@link Step} for its marks. */
    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void answersAsThePlainDatabase(Engine engine) throws SQLException, IOException {
        Fixture db = SHOP.on(engine);
        List<String> differences = new ArrayList<>();
        for (String line : statements(engine)) {
            String text = line.replace(MUST_FAIL, "");
            for (boolean bind : Step.parse(text).hasValues() ? List.of(false, true) : List.of(false)) {
                Shop.Question question = (connection, database) ->
                        Step.parse(text.replace("${db}", database)).run(connection, bind);
                Answer plain = question.ask(db.plain(), db.plain().getCatalog());
                assertThat(plain.failure() != null)
                        .as("%s gives %s", line, plain)
                        .isEqualTo(line.startsWith(MUST_FAIL));
                Shop.difference(db, question).ifPresent(difference -> differences.add(line + "\n  " + difference));
            }
        }
        assertThat(differences).withFailMessage(String.join("\n", differences)).isEmpty();
    }

    @OnEngines({MYSQL, POSTGRESQL})
    void aWriteMayReadTheCatalogInItsWithClause(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {gauge: {key: id, rule: {type: mod, count: 2}}}")) {
            db.both(
                    "CREATE TABLE gauge (id INT PRIMARY KEY)",
                    "CREATE TABLE tally (n INT)",
                    "INSERT INTO tally VALUES (0), (5)");
            String with = "WITH found AS (SELECT COUNT(*) AS n FROM information_schema.tables"
                    + " WHERE table_name = 'gauge' AND table_schema = %s) "
                            .formatted(engine.isMySql() ? "DATABASE()" : "'public'");
            db.assertSame(with + "UPDATE tally SET n = n + (SELECT n FROM found)");
            db.assertSame(with + "DELETE FROM tally WHERE n = (SELECT n FROM found)");
            db.assertSameTables("tally");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void noRelationOfTheInformationSchemaNamesAShard(Engine engine) throws SQLException {
        Fixture db = SHOP.on(engine);
        String home = engine.isMySqlFamily()
                ? db.sharded().getCatalog()
                : db.sharded().getSchema();
        List<String> relations = Sql.rows(
                db.plain(),
                "SELECT table_name, MIN(column_name) FROM information_schema.columns"
                        + " WHERE LOWER(table_schema) = 'information_schema' AND table_name NOT LIKE '!_pg%' ESCAPE '!'"
                        + " AND LOWER(column_name) IN ('table_schema', 'constraint_schema', 'sequence_schema')"
                        + " AND LOWER(table_name) <> 'locks' GROUP BY table_name");
        assertThat(relations).hasSizeGreaterThan(10);
        for (String relation : relations) {
            String query = "SELECT * FROM information_schema." + relation.replace("|", " WHERE ") + " = ?";
            assertThat(Sql.rows(db.sharded(), query, home))
                    .as(relation)
                    .noneMatch(row ->
                            row.matches("(?is).*(\\b(users|orders|products|visits|far)_\\d|\\bshard_[a-z]{3}).*"));
        }
    }

    @Test
    void sizesAreSummedOverShards() throws SQLException {
        Fixture db = SHOP.on(Engine.POSTGRESQL);
        String onNode = "SELECT SUM(pg_total_relation_size(oid)) FROM pg_class WHERE relname ~ '^users_\\d$'";

        assertThat(Sql.number(db.sharded(), "SELECT pg_total_relation_size('users')"))
                .isEqualTo(Sql.number(db.node(0), onNode) + Sql.number(db.node(1), onNode));
    }

    @OnEngines({MARIADB, MYSQL})
    void otherNodesOnTheSameServerAreHidden(Engine engine) throws SQLException {
        Fixture db = SHOP.on(engine);
        String other = db.database(1).name();

        assertThat(Sql.column(db.sharded(), "SHOW DATABASES"))
                .contains(db.database(0).name())
                .doesNotContain(other);
        assertThat(Sql.rows(
                        db.sharded(), "SELECT table_name FROM information_schema.tables WHERE table_schema = ?", other))
                .isEmpty();
    }

    @OnEngines({MARIADB, MYSQL})
    void aTriggerIsShownOnTheLogicalTable(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 4}}}")) {
            db.both(
                    "CREATE TABLE t (id INT, v INT)",
                    "CREATE TRIGGER one BEFORE INSERT ON t FOR EACH ROW SET NEW.v = 1");

            assertThat(Sql.column(db.sharded(), "SHOW TRIGGERS LIKE 't'")).containsExactly("one");
            assertThat(Sql.rows(db.sharded(), "SHOW CREATE TRIGGER one").get(0)).contains("`t` FOR EACH ROW");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE", ";DATABASE_TO_UPPER=FALSE"})
    void h2MayFoldNamesEitherWay(String options) throws SQLException {
        String config = "tables: {t: {key: id, rule: {type: mod, count: 4}}}";
        try (Fixture db = Fixture.builder(Engine.H2)
                .nodes(2)
                .urlOptions(options)
                .yaml(config)
                .create()) {
            db.both(
                    "CREATE TABLE t (id INT, up INT, CONSTRAINT k PRIMARY KEY (id), CONSTRAINT f FOREIGN KEY (up) REFERENCES t)");

            db.assertSame("SHOW TABLES");
            db.assertSame("SELECT TABLE_NAME, CONSTRAINT_NAME FROM INFORMATION_SCHEMA.KEY_COLUMN_USAGE");
        }
    }

    @Test
    void aTransactionSeesTheTablesThatItMade() throws SQLException {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, "tables: {t: {key: id, rule: {type: mod, count: 4}}}")) {
            String tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'";
            db.sharded().setAutoCommit(false);
            Sql.execute(db.sharded(), "CREATE TABLE t (id INT PRIMARY KEY)");

            assertThat(Sql.column(db.sharded(), tables)).containsExactly("t");
            db.sharded().rollback();
            assertThat(Sql.column(db.sharded(), tables)).isEmpty();
        }
    }

    @Test
    void aQuestionDoesNotWaitForAnotherConnectionsDdl() throws SQLException {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, "tables: {t: {node: db1}, u: {node: db1}}");
                Connection migration = db.connect()) {
            Sql.execute(migration, "CREATE TABLE t (id INT PRIMARY KEY)", "BEGIN");
            Sql.execute(migration, "ALTER TABLE t ADD note TEXT UNIQUE", "CREATE TABLE u (id INT REFERENCES t)");
            db.sharded().setAutoCommit(false);

            assertThat(Sql.rows(
                            db.sharded(),
                            "SELECT relname, attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid"
                                    + " WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND attnum > 0"))
                    .containsExactly("t|id");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void shardsThatWereThereBeforeShowUnderLogicalNames(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 2}}}")) {
            String create =
                    "CREATE TABLE %s (id INT, n INT, up INT, PRIMARY KEY (id, n), FOREIGN KEY (id, up) REFERENCES %1$s (id, n))";
            Sql.execute(db.plain(), create.formatted("t"));
            Sql.execute(db.node(0), create.formatted("t_0"));
            Sql.execute(db.node(1), create.formatted("t_1"));

            String schema = engine.isMySqlFamily() ? "DATABASE()" : "'public'";
            db.assertSame("SELECT table_name, constraint_name FROM information_schema.key_column_usage"
                    + " WHERE table_schema = " + schema);
            db.assertSame(
                    engine.isMySqlFamily()
                            ? "SHOW CREATE TABLE t"
                            : "SELECT indexname, indexdef, pg_get_indexdef('t_pkey'::regclass) FROM pg_indexes"
                                    + " WHERE tablename = 't'");
        }
    }

    private static List<String> statements(Engine engine) throws IOException {
        String file = engine.isMySqlFamily() ? "mariadb" : engine.name().toLowerCase(Locale.ROOT);
        try (InputStream text = CatalogQueriesTest.class.getResourceAsStream("/metadata/" + file + ".sql")) {
            return new String(text.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("--"))
                    .toList();
        }
    }
}
