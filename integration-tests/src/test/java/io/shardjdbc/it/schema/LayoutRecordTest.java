package io.shardjdbc.it.schema;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

class LayoutRecordTest {
    private static final String FOUR = "tables: {t: {key: id, rule: {type: mod, count: 4}}}";
    private static final String[] FILL = {
        "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2), (3), (4)"
    };

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aConfigurationThatWouldLookForRowsElsewhereIsRefused(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, FOUR)) {
            db.both(FILL);
            db.both("CREATE TABLE unlisted (id INT)", "INSERT INTO unlisted VALUES (1)");
            int file = 0;
            for (String other : List.of(
                    FOUR.replace("4", "3"),
                    FOUR.replace("mod", "murmur"),
                    FOUR.replace("key", "nodes: [db1, db0], key"),
                    FOUR.replace("{t:", "{unlisted: {broadcast: true}, t:"),
                    "default-node: db1\n" + FOUR,
                    "")) {
                assertMisconfigured(db.writeConfig(file++ + ".yaml", other));
            }
            assertThat(count(db.writeConfig("more.yaml", FOUR.replace("{t:", "{added: {broadcast: true}, t:"))))
                    .isEqualTo(4);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void swappedOrForeignUrlsAreCaught(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 3, FOUR)) {
            db.both(FILL);
            String yaml = Files.readString(db.config());
            assertMisconfigured(rewritten(db, "a.yaml", swapped(yaml, db.nodeUrl(0), db.nodeUrl(1))));
            assertMisconfigured(rewritten(db, "b.yaml", swapped(yaml, db.nodeUrl(1), db.nodeUrl(2))));
            assertMisconfigured(rewritten(db, "c.yaml", yaml.replace(db.nodeUrl(1), db.plainUrl())));
            assertMisconfigured(rewritten(db, "d.yaml", yaml.replace(db.nodeUrl(0), db.plainUrl())));
            assertThat(Sql.rows(db.plain(), "SELECT id FROM t")).hasSize(4);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aRangeMayBeAddedWhereThereWereNoRows(Engine engine) throws SQLException {
        String ranges = "tables: {t: {key: id, rule: {type: range, file: %s}}}";
        try (Fixture db = Fixture.builder(engine)
                .nodes(2)
                .file("old.txt", "0-2=0\n3-9=1")
                .file("grown.txt", "0-2=0\n3-9=1\n10-19=2")
                .file("moved.txt", "0-3=0\n4-9=1")
                .yaml(ranges.formatted("old.txt"))
                .create()) {
            db.both(FILL);
            assertMisconfigured(db.writeConfig("moved.yaml", ranges.formatted("moved.txt")));
            db.assertSameTables("t");
            try (Connection grown = DriverManager.getConnection(
                    Fixture.url(db.writeConfig("grown.yaml", ranges.formatted("grown.txt"))))) {
                Sql.execute(grown, "INSERT INTO t VALUES (15)");
                assertThat(Sql.number(grown, "SELECT COUNT(*) FROM t")).isEqualTo(5);
            }
            db.assertFails("F0000", "SELECT COUNT(*) FROM t");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void shardsThatWereMadeByHandAreUsedAsTheyAre(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, FOUR)) {
            for (int shard = 0; shard < 4; shard++) {
                Sql.execute(
                        db.node(shard % 2),
                        "CREATE TABLE t_%d (id INT PRIMARY KEY, email VARCHAR(9) UNIQUE, age INT)".formatted(shard),
                        "CREATE INDEX ix%d ON t_%1$d (age)".formatted(shard),
                        "INSERT INTO t_%d VALUES (%1$d, 'e%1$d', 1)".formatted(shard));
            }
            assertMisconfigured(db.writeConfig("fewer.yaml", FOUR.replace("4", "3")));
            assertMisconfigured(db.writeConfig("more.yaml", FOUR.replace("4", "5")));

            assertThat(Sql.column(db.sharded(), "SELECT id FROM t WHERE email = 'e3'"))
                    .containsExactly("3");
            db.assertFails(engine.isMySqlFamily() ? "23000" : "23505", "INSERT INTO t VALUES (4, 'e1', 1)");
            Sql.execute(db.sharded(), "DROP INDEX ix0" + (engine.isMySqlFamily() ? " ON t" : ""));
            assertThat(Physical.indexes(db.node(1), "t_3")).hasSize(2).doesNotContain("ix3");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void anAccountThatMayOnlyReadWorksBeforeAndAfterTheClusterIsRecorded(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, FOUR)) {
            for (int shard = 0; shard < 4; shard++) {
                Sql.execute(
                        db.node(shard % 2),
                        "CREATE TABLE t_%d (id INT PRIMARY KEY, email VARCHAR(9) UNIQUE)".formatted(shard),
                        "INSERT INTO t_%d VALUES (%1$d, 'e%1$d')".formatted(shard));
            }
            Account reader = db.createAccount();
            String yaml = Files.readString(reader.config());
            for (String file : List.of("before.yaml", "after.yaml")) {
                db.administer("GRANT SELECT ON %s TO %s"
                        .formatted(engine.isMySqlFamily() ? "*" : "ALL TABLES IN SCHEMA public", reader.name()));
                try (Connection reading = DriverManager.getConnection(Fixture.url(rewritten(db, file, yaml)))) {
                    assertThat(Sql.column(reading, "SELECT id FROM t WHERE email = 'e3'"))
                            .containsExactly("3");
                }
                assertThat(count(db.config())).isEqualTo(4);
            }
        }
    }

    private static Path rewritten(Fixture db, String name, String yaml) throws Exception {
        return Files.writeString(db.config().resolveSibling(name), yaml + "\n# " + name + "\n");
    }

    private static String swapped(String text, String one, String other) {
        return text.replace(one, "\0").replace(other, one).replace("\0", other);
    }

    private static long count(Path config) throws SQLException {
        try (Connection connection = DriverManager.getConnection(Fixture.url(config))) {
            return Sql.number(connection, "SELECT COUNT(*) FROM t");
        }
    }

    private static void assertMisconfigured(Path config) throws SQLException {
        assertThatThrownBy(() -> count(config), "%s", config.getFileName())
                .isInstanceOfSatisfying(
                        SQLException.class,
                        e -> assertThat(e.getSQLState()).as(e.getMessage()).isEqualTo("F0000"));
    }
}
