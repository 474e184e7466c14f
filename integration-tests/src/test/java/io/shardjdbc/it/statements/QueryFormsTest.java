package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;

/** Queries whose meaning rests on where a name is looked up, or on an order that only the database promises. */
class QueryFormsTest {
    private static final Map<Engine, Fixture> FIXTURES = new EnumMap<>(Engine.class);

    private static Fixture shop(Engine engine) throws SQLException {
        if (!FIXTURES.containsKey(engine)) {
            Fixture db = Fixture.create(engine, 2, """
                    tables:
                      item: {key: id, rule: {type: mod, count: 4}}
                      line: {key: id, rule: {type: mod, count: 3}}
                    """);
            FIXTURES.put(engine, db);
            db.both(
                    "CREATE TABLE item (id INT PRIMARY KEY, price INT DEFAULT 7, kind INT, title VARCHAR(9))",
                    "CREATE TABLE line (id INT PRIMARY KEY, amount INT)",
                    "INSERT INTO item VALUES (1, 30, 1, 'e'), (2, 80, 2, 'a'), (3, 10, 1, 'f'), (4, 20, 2, 'c'),"
                            + " (5, 90, 3, 'b'), (6, 50, 1, 'g'), (7, 70, 3, 'd')",
                    "INSERT INTO line VALUES (1, 2), (2, 3), (3, 25), (4, 60), (5, 75)");
        }
        return FIXTURES.get(engine);
    }

    @AfterAll
    static void dropFixtures() throws SQLException {
        for (Fixture db : FIXTURES.values()) {
            db.close();
        }
    }

    private static void assertSame(Engine engine, String lines) throws SQLException {
        for (String sql : lines.lines().toList()) {
            shop(engine).assertSame(sql);
        }
    }

    private static void assertSameInOrder(Engine engine, String lines) throws SQLException {
        for (String sql : lines.lines().toList()) {
            assertThat(Answer.of(shop(engine).sharded(), sql).rows())
                    .as(sql)
                    .isEqualTo(Answer.of(shop(engine).plain(), sql).rows())
                    .isNotEmpty();
        }
    }

    @OnEngines({MYSQL, POSTGRESQL, H2})
    void aDerivedTableHandsOnItsOrder(Engine engine) throws SQLException {
        assertSameInOrder(engine, """
                SELECT * FROM (SELECT id FROM item ORDER BY price DESC) x LIMIT 2
                SELECT * FROM (SELECT id FROM item ORDER BY price DESC) x
                SELECT id + 1 AS n FROM (SELECT * FROM item ORDER BY title) x LIMIT 2 OFFSET 3
                SELECT id FROM (SELECT * FROM item ORDER BY price) x WHERE kind <> 1 LIMIT 3
                SELECT * FROM (SELECT * FROM (SELECT id FROM item ORDER BY price) x) y LIMIT 3
                SELECT * FROM (SELECT id, SUM(price) AS s FROM item GROUP BY id ORDER BY s DESC) x LIMIT 2
                SELECT * FROM (SELECT kind, SUM(price) AS s FROM item GROUP BY kind ORDER BY s DESC) x LIMIT 2
                WITH x AS (SELECT id FROM item ORDER BY price DESC) SELECT * FROM x LIMIT 2
                SELECT COUNT(*) FROM (SELECT id FROM item ORDER BY price) x
                """);
    }

    @OnEngines({MARIADB})
    void mariaDbKeepsTheOrderOfWhatItMaterialises(Engine engine) throws SQLException {
        assertSameInOrder(engine, """
                SELECT * FROM (SELECT id, SUM(price) AS s FROM item GROUP BY id ORDER BY s DESC) x LIMIT 2
                SELECT * FROM (SELECT DISTINCT id, price FROM item ORDER BY price DESC) x
                SELECT * FROM (SELECT id, SUM(price) AS s FROM item GROUP BY id) x LIMIT 2
                SELECT * FROM (SELECT id FROM item ORDER BY price DESC LIMIT 5) x LIMIT 2
                """);
    }

    @OnEngines({POSTGRESQL})
    void aggregatesAndWindowsSeeADerivedTablesOrder(Engine engine) throws SQLException {
        assertSame(engine, """
                SELECT * FROM (SELECT id, kind FROM item ORDER BY kind, price DESC) x ORDER BY kind
                SELECT string_agg(title, '') FROM (SELECT title FROM item ORDER BY price) x
                SELECT id, row_number() OVER () FROM (SELECT id FROM item ORDER BY price) x ORDER BY id
                SELECT ARRAY(SELECT id FROM (SELECT id FROM item ORDER BY price) x)::text
                SELECT id, (SELECT * FROM (SELECT id FROM item ORDER BY price) x LIMIT 1) AS n FROM line ORDER BY id
                """);
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aSubquerysAggregateCanGroupTheQueryAroundIt(Engine engine) throws SQLException {
        assertSame(engine, """
                SELECT (SELECT MAX(item.price)) AS top FROM item LIMIT 1
                SELECT kind, (SELECT MIN(id) FROM line WHERE amount = COUNT(item.id)) AS n FROM item GROUP BY kind ORDER BY kind
                SELECT id, l.n FROM item, (SELECT MAX(amount) AS n FROM line) l ORDER BY id
                """);
    }

    @OnEngines({MARIADB, MYSQL})
    void aliasesAreFoundFromSubqueriesAndExpressions(Engine engine) throws SQLException {
        assertSame(engine, """
                SELECT id, price AS p FROM item ORDER BY (SELECT MAX(amount) FROM line WHERE amount < p), id
                SELECT id, price AS p FROM item ORDER BY (SELECT p FROM line LIMIT 1)
                SELECT id, price AS p FROM item HAVING (SELECT COUNT(*) FROM line WHERE amount < p) > 3 ORDER BY id
                SELECT price AS p FROM item UNION SELECT 1 ORDER BY (SELECT COUNT(*) FROM line WHERE amount > p), p
                WITH c AS (SELECT (SELECT MAX(amount) FROM line) FROM item) SELECT * FROM c
                SELECT * FROM (SELECT (SELECT amount FROM line WHERE id = 1) FROM item WHERE id = 1) d
                SELECT id AS a, kind AS b FROM item GROUP BY a, b + 0, b ORDER BY a
                SELECT id FROM item WHERE kind IN (SELECT 2 FROM item GROUP BY id HAVING kind = id) ORDER BY id
                SELECT id, title, AVG(price) OVER (PARTITION BY id) AS a FROM item HAVING title > 'c' ORDER BY title
                """);
    }

    @OnEngines({MARIADB})
    void mariaDbsOwnFormsSurviveTheSplit(Engine engine) throws SQLException {
        assertSame(engine, """
                SELECT kind, (SELECT MIN(id) FROM line WHERE amount = COUNT(*)) AS n FROM item GROUP BY kind ORDER BY kind
                SELECT price AS p, RANK() OVER (PARTITION BY id ORDER BY p) AS r, title FROM item ORDER BY title
                SELECT COUNT(*), kind, (SELECT id FROM line WHERE id = COUNT(*) LIMIT 1) AS n FROM item GROUP BY kind
                SELECT id AS a, kind AS b FROM item GROUP BY a, b + 0
                SELECT 1 AS f FROM item ORDER BY f FETCH NEXT 2 ROWS WITH TIES
                SELECT id FROM item ORDER BY id OFFSET 2 ROWS
                SELECT kind, AVG (price) AS mean FROM item GROUP BY kind ORDER BY kind
                SELECT MAX(amount) FROM line UNION SELECT 75 FROM item INTO @top
                SELECT @top + 0
                """);
        shop(engine).assertRefused("SELECT DEFAULT(price) FROM item JOIN line ON amount = kind");
        shop(engine).assertRefused("SELECT DEFAULT(price) FROM (SELECT price FROM item GROUP BY price) d");
        shop(engine).assertSameError("DELETE FROM item i USING item, line i WHERE item.id = i.id");
    }

    @OnEngines({POSTGRESQL})
    void wholeRowsStayWithTheirTable(Engine engine) throws SQLException {
        assertThat(Answer.of(shop(engine).sharded(), "SELECT item FROM item ORDER BY id")
                        .rows())
                .isEqualTo(Answer.of(shop(engine).plain(), "SELECT item FROM item ORDER BY id")
                        .rows())
                .hasSize(7);
        assertSame(engine, "SELECT x.* FROM item i, LATERAL (SELECT i.* FROM line LIMIT 1) x ORDER BY x.id");
        assertSame(
                engine, "SELECT id, z.* FROM item, ROWS FROM (generate_series(id, 2), unnest(ARRAY[kind])) z (a, b)");
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aLimitThatTheDatabaseRejectsIsRejected(Engine engine) throws SQLException {
        Fixture db = shop(engine);
        List<String> limits = engine == POSTGRESQL
                ? List.of("LIMIT 1, 2", "FETCH FIRST 1 line ONLY")
                : List.of("OFFSET 2", "OFFSET 1 LIMIT 2", "LIMIT 2 OFFSET 1 ROWS", "LIMIT 1.5");
        for (String limit : limits) {
            db.assertSameError("SELECT id FROM item ORDER BY id " + limit);
        }
        db.assertSameError("SELECT id FROM item ORDER BY id LIMIT " + "9".repeat(25));
        db.assertSameError("SELECT 1..3 FROM item");
    }

    @OnEngines({POSTGRESQL})
    void aRangeInABlockRuns(Engine engine) throws SQLException {
        assertSame(engine, "DO $$ BEGIN FOR i IN 1..3 LOOP NULL; END LOOP; END $$");
    }

    @OnEngines({POSTGRESQL})
    void aShardsIdentityIsNeverShown(Engine engine) throws SQLException {
        for (String column :
                List.of("tableoid::regclass", "item.tableoid::regclass::text", "ctid AS ctid", "(item).ctid")) {
            shop(engine).assertRefused("SELECT " + column + " FROM item");
            shop(engine).assertRefused("SELECT " + column + " FROM item WHERE id = 1");
        }
        assertSame(engine, "SELECT price AS ctid FROM item ORDER BY ctid");
    }

    @OnEngines({POSTGRESQL})
    void aNullRowHasItsTablesType(Engine engine) throws SQLException {
        assertSame(engine, """
                SELECT * FROM json_populate_record(NULL::item, '{"id": 9, "title": "z"}')
                SELECT (CAST(NULL AS public.item)).price
                SELECT i.title FROM item i JOIN json_populate_recordset(NULL::item, '[{"id": 3}]') j ON j.id = i.id
                SELECT (json_populate_record(NULL::item, '{"id": 9}')).id FROM item WHERE id = 1
                INSERT INTO item SELECT * FROM json_populate_recordset(NULL::item, '[{"id": 9}, {"id": 10}]')
                DELETE FROM item WHERE id IN (9, 10)
                SELECT NULL::line, '{1,2,3}'::line
                """);
    }

    @OnEngines({POSTGRESQL})
    void aTableThatTheServerMustFindByItselfIsRefused(Engine engine) throws SQLException {
        Fixture db = shop(engine);
        for (String sql : List.of(
                "SELECT '(1,2,3,a)'::item",
                "SELECT NULL::item[]",
                "DO $$ DECLARE r item%ROWTYPE; BEGIN NULL; END $$",
                "DO $$ DECLARE p item.price%TYPE; BEGIN NULL; END $$",
                "SELECT * FROM ts_stat('SELECT to_tsvector(title) FROM item')",
                "SELECT table_to_xml('item', true, true, '')")) {
            assertThat(db.assertRefused(sql).getMessage()).contains("item");
        }
        db.assertSameError("SELECT NULL::missing");
        db.assertSameError("SELECT * FROM pg_catalog.item");
    }

    @OnEngines({POSTGRESQL})
    void aNamesakeInAnotherSchemaIsNeverMistaken(Engine engine) throws SQLException {
        Fixture db = shop(engine);
        db.administer(
                "CREATE SCHEMA past",
                "CREATE TABLE past.item AS SELECT 2 AS id",
                "GRANT USAGE ON SCHEMA past TO PUBLIC",
                "GRANT SELECT ON past.item TO PUBLIC");
        db.assertSame("SELECT title FROM item WHERE id IN (SELECT past.item.id FROM past.item)");
        db.assertSame("SELECT title FROM item JOIN past.item p USING (id)");
        db.assertRefused("SELECT title FROM item JOIN past.item USING (id)");
        db.assertRefused("SELECT (SELECT title FROM item WHERE public.item.id = past.item.id) FROM past.item");
        db.assertRefused("SELECT (SELECT 1 FROM past.item WHERE public.item.id = past.item.id) FROM item");
    }

    @OnEngines({POSTGRESQL})
    void aValidQueryThatCannotBeSplitIsRefusedAndAnInvalidOneFails(Engine engine) throws SQLException {
        Fixture db = shop(engine);
        assertThat(db.assertRefused("SELECT id, title FROM item GROUP BY GROUPING SETS ((id, kind), (id, price))")
                        .getCause())
                .hasMessageContaining("GROUP BY");
        db.assertRefused("SELECT id FROM item ORDER BY id FETCH FIRST 1 ROW WITH TIES FOR UPDATE SKIP LOCKED");
        db.assertSameError("SELECT title FROM item GROUP BY kind");
        db.assertSameError("SELECT title FROM item ORDER BY title LIMIT missing");
    }
}
