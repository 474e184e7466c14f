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
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;
import java.sql.Statement;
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

    @OnEngines({MARIADB, MYSQL})
    void eachConditionBelongsToTheNearestJoinWithoutOne(Engine engine) throws SQLException {
        assertSame(engine, """
                SELECT a.id, b.id, c.id FROM item a JOIN line b JOIN item c ON c.kind = b.id ON a.id = b.amount
                SELECT a.id, b.id, c.id FROM item a JOIN line b RIGHT JOIN item c ON c.id = b.amount ON a.kind = c.kind
                SELECT * FROM line a JOIN line b LEFT JOIN item c USING (id) USING (amount)
                SELECT a.id, c.id FROM item a JOIN line b NATURAL JOIN item c ON a.id = amount
                SELECT a.id, c.id FROM item a JOIN line b RIGHT JOIN item c ON a.id = amount AND c.id = b.id
                """);
    }

    @OnEngines({MARIADB})
    void anOuterJoinEscapeMayBeInCapitalsAndHoldAView(Engine engine) throws SQLException {
        shop(engine).both("CREATE VIEW items AS SELECT id FROM item");
        String sql =
                "SELECT item.id, amount FROM { OJ items item LEFT OUTER JOIN line ON amount = item.id } ORDER BY 1";
        try (Statement statement = shop(engine).sharded().createStatement()) {
            assertThat(Answer.of(statement.executeQuery(sql)).rows())
                    .isEqualTo(Answer.of(shop(engine).plain(), sql.replace("{ OJ", "{oj"))
                            .rows())
                    .hasSize(7);
        }
    }

    @OnEngines({POSTGRESQL})
    void aDerivedTablesColumnsOfOneNameStayApart(Engine engine) throws SQLException {
        assertSame(engine, """
                SELECT * FROM (SELECT * FROM item, line WHERE line.id = 2) x
                SELECT * FROM (SELECT i.id, l.id FROM item i JOIN line l ON l.id = i.kind WHERE i.id = 7) x
                """);
    }

    @OnEngines({POSTGRESQL})
    void anAliasMayRenameColumnsOrStandForAJoin(Engine engine) throws SQLException {
        assertSame(engine, """
                SELECT * FROM item AS i (nr, id) WHERE id = 30
                SELECT i.nr, l.nr FROM ONLY item i (nr) JOIN public.line* l (nr, kind) USING (kind)
                SELECT j.b, amount FROM (item JOIN line USING (id)) AS j (a, b) WHERE a > 2
                SELECT j.* FROM (item i (a, b) CROSS JOIN line) j WHERE a = amount
                WITH line AS (SELECT 1, 2) SELECT * FROM line l (x, y), item WHERE id = y
                UPDATE line SET amount = amount FROM item i (nr, id) WHERE i.id = 30 AND line.id = nr
                """);
        assertThat(Small.route(shop(engine), "SELECT * FROM item i (nr) WHERE nr = 3"))
                .hasSize(1);
        shop(engine).assertRefused("SELECT row_to_json(i) FROM item i (nr)");
        shop(engine).assertSameError("SELECT item.id FROM (item JOIN line USING (id)) j");
        shop(engine).assertRefused("SELECT * FROM line l, (item JOIN generate_series(1, l.id) g ON true) j");
    }

    @OnEngines({MARIADB, MYSQL})
    void aStatementPreparedFromTextReachesEveryShard(Engine engine) throws SQLException {
        Fixture db = shop(engine);
        db.both(
                "SET @text = 'SELECT id, CONCAT(title, ?) FROM item WHERE price > ? ORDER BY id LIMIT ?'",
                "SET @s = 'it''s?', @least = 20.5, @n = 3, @back = -3");
        assertSame(engine, """
                PREPARE page FROM @text
                PREPARE raise FROM 'UPDATE line SET amount = amount + ?'
                EXECUTE raise USING @n
                SELECT ROW_COUNT()
                EXECUTE raise USING @back
                PREPARE raise FROM 'SELECT 1'
                EXECUTE raise
                PREPARE raise FROM 'SELECT SQL_CALC_FOUND_ROWS id FROM line ORDER BY id LIMIT 1'
                EXECUTE raise
                SELECT FOUND_ROWS()
                DROP PREPARE raise
                """);
        assertSameInOrder(engine, "EXECUTE PAGE USING @s, @least, @n");
        db.assertSameError("EXECUTE raise");
        db.assertSameError("EXECUTE page USING @s");
        db.assertSameError("PREPARE page FROM 'SELECT missing FROM item'");
        db.assertSameError("DEALLOCATE PREPARE page");
        if (engine.isMariaDb()) {
            assertSameInOrder(engine, "EXECUTE IMMEDIATE 'SELECT id FROM item ORDER BY id LIMIT ?, ?' USING '1', ' 2'");
            db.assertSame(
                    "EXECUTE IMMEDIATE ? USING ?, DATE '2020-02-01', 2e0, NULL",
                    "SELECT SUM(price) + ?, ?, ? / 3, MAX(id) <=> ? FROM item",
                    4);
            db.assertRefused("EXECUTE IMMEDIATE 'SELECT id FROM item ORDER BY ?' USING 1");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aSchemaChangePreparedFromTextReachesEveryShard(Engine engine) throws SQLException {
        Fixture db = shop(engine);
        db.both("CREATE VIEW cheap AS SELECT id FROM item WHERE price < 40");
        for (String sql : List.of("CREATE INDEX by_amount ON line (amount)", "DROP VIEW IF EXISTS cheap")) {
            db.both("PREPARE step FROM '" + sql + "'", "EXECUTE step");
        }
        assertThat(Sql.rows(db.node(1), "SHOW INDEX FROM line_1 WHERE Column_name = 'amount'"))
                .hasSize(1);
        db.assertSameError("SELECT * FROM cheap");
        db.both("DROP INDEX by_amount ON line");
    }

    @OnEngines({MARIADB, MYSQL})
    void anEmptyListOfColumnsStandsForAll(Engine engine) throws SQLException {
        assertSame(engine, """
                INSERT INTO line () VALUES (20, 1), (21, 2)
                INSERT INTO line () SELECT id + 30, price FROM item
                SELECT * FROM line
                DELETE FROM line WHERE id >= 20
                """);
    }

    @OnEngines({POSTGRESQL})
    void anInsertMayFillElementsAndFields(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 2}}}")) {
            db.both(
                    "CREATE TYPE place AS (id INT, town TEXT)",
                    "CREATE TABLE t (id SERIAL PRIMARY KEY, a INT[], home place, made TIMESTAMP DEFAULT now())");
            db.both("CREATE VIEW v AS SELECT * FROM t");
            db.assertRefused("INSERT INTO v (a[1], a[2]) VALUES (1, 2)");
            db.sharded().setAutoCommit(false);
            Small.assertSame(db, """
                    INSERT INTO t (home.id) VALUES (8) RETURNING id, home::text
                    INSERT INTO t (a[2], a[1], home.town, id) VALUES (1, 2, 'x', 4), (3, 4, 'y', 5)
                    INSERT INTO t (a[1:2], home.id) SELECT a, id FROM t WHERE id = 4
                    INSERT INTO t (id, a[3]) VALUES (5, 9) ON CONFLICT (id) DO UPDATE SET a[3] = excluded.a[3]
                    SELECT id, a::text, home::text FROM t
                    """);
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aBadNumberInItsQueryFailsAStrictInsert(Engine engine) throws SQLException {
        Fixture db = shop(engine);
        db.both("CREATE TABLE whole LIKE line");
        for (String query : List.of(
                "id + 10, CAST(title AS DECIMAL) FROM item",
                "DISTINCT 10, CAST(title AS DECIMAL) FROM item",
                "10, SUM(title) FROM item",
                "id + 10, 1 FROM item WHERE title > 1")) {
            db.assertSameError("INSERT INTO line SELECT " + query);
            db.assertSameError("INSERT INTO whole SELECT " + query);
        }
        assertSame(engine, """
                SELECT * FROM whole
                INSERT IGNORE INTO line SELECT 10, SUM(title) FROM item
                SET @mode = @@sql_mode, sql_mode = ''
                INSERT INTO line SELECT 11, SUM(title) FROM item
                SET sql_mode = @mode
                DELETE FROM line WHERE id >= 10 AND amount = 0
                """);
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void aViewThatCallsAFunctionStillReadsOneShard(Engine engine) throws SQLException {
        shop(engine)
                .both(
                        engine == POSTGRESQL
                                ? "CREATE FUNCTION taxed(n INT) RETURNS INT LANGUAGE sql AS 'SELECT n * 2'"
                                : "CREATE FUNCTION taxed(n INT) RETURNS INT DETERMINISTIC RETURN n * 2",
                        "CREATE VIEW gross AS SELECT id, taxed(price) AS price FROM item");
        String sql = "SELECT * FROM gross WHERE id = 3";
        assertSame(engine, sql);
        assertThat(String.join(" ", Sql.rows(shop(engine).sharded(), "EXPLAIN ROUTE " + sql)))
                .contains("item_3")
                .doesNotContain("item_1", "item_2");
    }

    @OnEngines({H2})
    void aWholeTableQualifiesItsColumnsAsItWasSpelt(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {Note: {node: db0}}")) {
            db.both("CREATE TABLE \"Note\" (id INT)", "INSERT INTO \"Note\" VALUES (1), (2)");
            db.assertSame("DELETE FROM \"Note\" WHERE \"Note\".id = 1");
            db.assertSame("SELECT \"Note\".* FROM \"Note\"");
        }
    }

    @OnEngines({H2})
    void aPickedDecimalKeepsItsScale(Engine engine) throws SQLException {
        assertSame(engine, """
                SELECT DISTINCT COALESCE(NULLIF(kind, 1) * 0.125, 0.5) FROM item
                SELECT CASE WHEN kind = 1 THEN 0.5 ELSE 0.125 END AS c, COUNT(*) FROM item GROUP BY c
                """);
    }

    @OnEngines({MARIADB})
    void aTableIsMadeFromAWithClauseInParentheses(Engine engine) throws SQLException {
        assertSame(engine, """
                CREATE TABLE dear (WITH d AS (SELECT id FROM item WHERE price > 40) SELECT * FROM d ORDER BY id LIMIT 3)
                SELECT * FROM dear
                """);
    }

    @OnEngines({POSTGRESQL})
    void aViewMayHoldWholeRowsAndMarkCycles(Engine engine) throws SQLException {
        assertSame(engine, """
                CREATE VIEW whole AS SELECT id, r::text, row_to_json(i)::text AS j FROM item i, LATERAL (VALUES (i)) v (r)
                SELECT * FROM whole
                CREATE VIEW among AS SELECT id FROM item i WHERE i IN (VALUES (i))
                SELECT * FROM among
                CREATE VIEW bare AS SELECT id, i FROM item i
                SELECT i::text FROM bare
                CREATE VIEW walk AS WITH RECURSIVE w (n) AS (SELECT 5 UNION ALL SELECT kind FROM item JOIN w ON id = n) \
                CYCLE n SET seen TO 'y' DEFAULT 'n' USING way SELECT n, seen FROM w
                SELECT * FROM walk
                """);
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
