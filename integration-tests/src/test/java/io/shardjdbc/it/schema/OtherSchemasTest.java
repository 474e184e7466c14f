package io.shardjdbc.it.schema;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.it.cli.Cli;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

class OtherSchemasTest {
    private static final String TABLES = """
            tables:
              invoice: {key: id, rule: {type: mod, count: 2}}
              sales.invoice: {key: id, rule: {type: mod, count: 4}}
              sales.line: {key: invoice_id, rule: {type: mod, count: 4}}
              sales.currency: {broadcast: true}
              sales.region: {node: db0}
              sales.note: {node: db1}
              sales.event: {key: day, rule: {type: month, begin: 2024-01-01}}
            """;

    private static Fixture create(Engine engine, String yaml, String urlOptions) throws SQLException {
        Fixture db = Fixture.builder(engine).yaml(yaml).urlOptions(urlOptions).create();
        db.administer("DO $$ BEGIN EXECUTE format('GRANT CREATE ON DATABASE %I TO app', current_database()); END $$");
        return db;
    }

    private static Fixture filled(Engine engine) throws SQLException {
        Fixture db = create(engine, TABLES, "");
        db.both(
                "CREATE SCHEMA sales",
                "CREATE TABLE invoice (id SERIAL PRIMARY KEY, code TEXT UNIQUE)",
                "CREATE TABLE sales.currency (code TEXT PRIMARY KEY, rate INT)",
                "CREATE TABLE sales.invoice (id SERIAL PRIMARY KEY, code TEXT UNIQUE, total INT CHECK (total >= 0),"
                        + " currency TEXT REFERENCES sales.currency, origin INT REFERENCES invoice ON DELETE CASCADE)",
                "CREATE TABLE sales.line (invoice_id INT REFERENCES sales.invoice ON DELETE CASCADE, n INT)",
                "CREATE TABLE reminder (invoice_id INT REFERENCES sales.invoice ON DELETE SET NULL)",
                "INSERT INTO invoice (code) VALUES ('p'), ('q')",
                "INSERT INTO sales.currency VALUES ('eur', 1), ('usd', 2)",
                "INSERT INTO sales.invoice (code, total, currency, origin)"
                        + " VALUES ('a', 10, 'eur', 1), ('b', 20, 'usd', 2), ('c', 30, 'eur', NULL)",
                "INSERT INTO sales.line VALUES (1, 1), (2, 1), (3, 1), (3, 2)",
                "INSERT INTO reminder VALUES (1), (2)");
        return db;
    }

    private static void assertEachSame(Fixture db, String... statements) throws SQLException {
        for (String sql : statements) {
            db.assertSame(sql);
        }
    }

    @OnEngines(POSTGRESQL)
    void rowsAreReadAndWrittenOnTheirShards(Engine engine) throws SQLException {
        try (Fixture db = filled(engine)) {
            assertThat(Sql.rows(db.node(1), "SELECT code FROM sales.invoice_3")).containsExactly("c");
            assertThat(Sql.column(db.sharded(), "EXPLAIN ROUTE SELECT * FROM sales.invoice WHERE id = 3"))
                    .hasSize(1);
            db.assertSame("SELECT invoice.total FROM sales.invoice WHERE id = ?", 3);
            assertEachSame(
                    db,
                    "SELECT currval('sales.invoice_id_seq'), currval('invoice_id_seq'), lastval()",
                    "SELECT currval(pg_get_serial_sequence('sales.invoice', 'id'))",
                    "TABLE sales.invoice",
                    "SELECT sales.invoice.*, \"sales\".\"invoice\".\"id\" FROM \"sales\".\"invoice\" ORDER BY total DESC LIMIT 2",
                    "SELECT s.code, invoice.code FROM sales.invoice s JOIN invoice ON invoice.id = s.origin",
                    "SELECT currency, SUM(total * rate) FROM sales.invoice JOIN sales.currency c ON c.code = currency GROUP BY 1",
                    "SELECT * FROM sales.invoice WHERE code = 'b' FOR UPDATE OF invoice",
                    "SELECT sales.invoice FROM (SELECT 1 AS invoice) sales",
                    "INSERT INTO sales.invoice (code) SELECT code FROM invoice WHERE id = 1 RETURNING id",
                    "INSERT INTO sales.invoice (id, code, total) VALUES (9, 'a', 5)"
                            + " ON CONFLICT (code) DO UPDATE SET total = invoice.total + excluded.total RETURNING *",
                    "UPDATE sales.invoice SET id = 7, code = code || 'x' WHERE id = 4",
                    "UPDATE sales.invoice SET total = sales.invoice.total + n FROM sales.line"
                            + " WHERE sales.line.invoice_id = sales.invoice.id AND n = 1",
                    "UPDATE sales.currency SET rate = rate + 1",
                    "DELETE FROM invoice WHERE id = 2",
                    "CREATE TABLE totals AS SELECT id, total FROM sales.invoice",
                    "CREATE TABLE sales.note AS SELECT id FROM sales.invoice",
                    "CREATE TABLE sales.region (id INT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name TEXT)",
                    "INSERT INTO sales.region (name) VALUES ('north') RETURNING region.id",
                    "CREATE TABLE sales.event (day DATE, v INT, PRIMARY KEY (day, v))",
                    "INSERT INTO sales.event VALUES ('2024-01-05', 1), ('2024-02-05', 2)");
            db.assertSameTables(
                    "invoice", "sales.invoice", "sales.line", "sales.note", "sales.event", "reminder", "totals");
            assertThat(Sql.rows(db.node(1), "SELECT SUM(rate) FROM sales.currency"))
                    .containsExactly("5");

            assertThat(db.assertSameError("INSERT INTO sales.invoice (id, code) VALUES (10, 'a')")
                            .getMessage())
                    .contains("\"invoice_code_key\"");
            assertThat(db.assertSameError("INSERT INTO sales.invoice (id, total) VALUES (11, -1)")
                            .getMessage())
                    .contains("\"invoice\" violates check constraint \"invoice_total_check\"");
            db.assertSameError("INSERT INTO sales.invoice (id, origin) VALUES (12, 99)");
            db.assertSameError("INSERT INTO sales.line VALUES (99, 1)");
            db.assertSameError("INSERT INTO reminder VALUES (99)");

            try (PreparedStatement insert =
                    db.sharded().prepareStatement("INSERT INTO sales.invoice (code) VALUES (?)", new String[] {"id"})) {
                for (String code : List.of("y", "z")) {
                    insert.setString(1, code);
                    insert.addBatch();
                }
                insert.executeBatch();
                assertThat(rows(insert.getGeneratedKeys(), "id")).containsExactly("5", "6");
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void aViewOfTheDefaultSchemaReachesEveryShard(Engine engine) throws SQLException {
        try (Fixture db = filled(engine)) {
            assertEachSame(
                    db,
                    "CREATE VIEW dear AS SELECT sales.invoice.id, code, total FROM sales.invoice WHERE total > 15",
                    "CREATE VIEW rates AS TABLE sales.currency",
                    "CREATE VIEW mixed AS SELECT s.id, invoice.code, rate FROM sales.invoice s"
                            + " JOIN sales.currency ON currency.code = s.currency LEFT JOIN invoice ON invoice.id = origin",
                    "SET search_path TO public, sales",
                    "CREATE VIEW lines AS SELECT code, COUNT(*) FROM line JOIN dear ON id = invoice_id GROUP BY 1",
                    "RESET search_path",
                    "UPDATE dear SET total = total + 1",
                    "INSERT INTO dear VALUES (7, 'd', 70) RETURNING *",
                    "UPDATE rates SET rate = rate * 2",
                    "ALTER TABLE sales.invoice RENAME total TO amount",
                    "TABLE dear",
                    "TABLE mixed",
                    "TABLE lines",
                    "SELECT viewname, definition FROM pg_views WHERE schemaname = 'public'");
            assertThat(Sql.column(db.sharded(), "EXPLAIN ROUTE SELECT * FROM dear WHERE id = 3"))
                    .hasSize(1);
            assertThat(Sql.rows(db.node(1), "SELECT SUM(rate) FROM sales.currency"))
                    .containsExactly("6");
            db.assertSameError("DROP TABLE sales.line");
            db.both("DROP TABLE sales.line CASCADE", "CREATE TABLE lines (n INT)", "INSERT INTO lines VALUES (1)");
            db.assertSameTables("lines", "sales.invoice");
        }
    }

    @OnEngines(POSTGRESQL)
    void aViewOfAnUnlistedNamesakeTakesWrites(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "tables: {t: {key: id, rule: {type: mod, count: 2}}}", "")) {
            assertEachSame(
                    db,
                    "CREATE SCHEMA old",
                    "CREATE TABLE old.t (id INT)",
                    "CREATE VIEW v AS SELECT id FROM old.t",
                    "INSERT INTO v VALUES (1)",
                    "TABLE old.t");
        }
    }

    @OnEngines(POSTGRESQL)
    void bareNamesFollowTheSearchPath(Engine engine) throws SQLException {
        try (Fixture db = filled(engine)) {
            for (String path : List.of("sales, public", "public, sales", "sales")) {
                db.both("SET search_path TO " + path);
                db.assertSame("SELECT * FROM invoice WHERE id > ?", 0);
                assertEachSame(
                        db,
                        "SELECT * FROM line JOIN public.invoice ON id = invoice_id",
                        "UPDATE currency SET rate = rate + 1",
                        "INSERT INTO invoice (code) VALUES (NULL) RETURNING id",
                        "SELECT currval('invoice_id_seq'), currval('public.invoice_id_seq'), currval('sales.invoice_id_seq')",
                        "SELECT attname FROM pg_attribute WHERE attrelid = 'invoice'::regclass",
                        "SELECT 'sales.invoice'::regclass::text, 'public.invoice'::regclass::text");
            }
            assertThat(Sql.rows(db.node(1), "SELECT SUM(rate) FROM sales.currency"))
                    .containsExactly("9");
            db.both("RESET search_path");
            db.assertSameError("SELECT * FROM line");

            db.plain().setSchema("sales");
            db.sharded().setSchema("sales");
            assertEachSame(
                    db,
                    "CREATE TABLE note (id INT PRIMARY KEY, up INT REFERENCES note, invoice_id INT REFERENCES invoice)",
                    "INSERT INTO note VALUES (1, NULL, 3)",
                    "CREATE INDEX by_n ON line (n)",
                    "DROP INDEX by_n",
                    "TRUNCATE line");
            assertThat(Sql.rows(db.node(1), "SELECT id FROM sales.note")).containsExactly("1");
            db.assertSameError("INSERT INTO note VALUES (2, NULL, 99)");
            db.assertSameTables("line", "invoice", "public.invoice");
        }
    }

    @OnEngines(POSTGRESQL)
    void deletedRowsAreKeptAndHidden(Engine engine) throws SQLException {
        String yaml =
                "tables: {sales.t: {key: id, rule: {type: mod, count: 2}, soft-delete: {column: gone, deleted: 1}}}";
        try (Fixture db = create(engine, yaml, "")) {
            db.both(
                    "CREATE SCHEMA sales",
                    "CREATE TABLE sales.t (id INT PRIMARY KEY, gone INT NOT NULL DEFAULT 0)",
                    "INSERT INTO sales.t VALUES (1), (2)",
                    "DELETE FROM sales.t WHERE t.id = 1");
            db.assertSame("SELECT t.id FROM sales.t");
            assertThat(Sql.rows(db.node(1), "TABLE sales.t_1")).containsExactly("1|1");
        }
    }

    @OnEngines(POSTGRESQL)
    void theSearchPathOfNewConnectionsCounts(Engine engine) throws SQLException {
        try (Fixture db = create(engine, TABLES, "?currentSchema=public,sales")) {
            db.both(
                    "CREATE SCHEMA sales",
                    "CREATE TABLE sales.currency (code TEXT PRIMARY KEY)",
                    "INSERT INTO currency VALUES ('eur')");
            assertThat(Sql.rows(db.node(1), "SELECT code FROM sales.currency")).containsExactly("eur");
        }
    }

    @OnEngines(POSTGRESQL)
    void schemaChangesReachEveryShardAndShowAsInOneDatabase(Engine engine) throws SQLException {
        try (Fixture db = filled(engine)) {
            db.both(
                    "ALTER TABLE sales.invoice ADD COLUMN ref INT, ADD UNIQUE (ref)",
                    "CREATE INDEX by_code ON invoice (code)",
                    "CREATE INDEX IF NOT EXISTS by_code ON sales.invoice (code, total)",
                    "CREATE UNIQUE INDEX CONCURRENTLY folded ON sales.invoice (lower(code))",
                    "ALTER INDEX sales.by_code RENAME TO by_both",
                    "COMMENT ON COLUMN sales.invoice.ref IS 'theirs'",
                    "GRANT SELECT ON sales.invoice TO PUBLIC",
                    "ANALYZE sales.invoice",
                    "CREATE TABLE sales.note (id INT PRIMARY KEY)",
                    "CREATE TABLE sales.unlisted (id INT PRIMARY KEY)");
            db.assertSameError("INSERT INTO sales.invoice (id, code) VALUES (20, 'A')");
            assertEachSame(
                    db,
                    "SELECT table_schema, table_name, column_name FROM information_schema.columns WHERE table_schema IN ('sales', 'public')",
                    "SELECT schemaname, tablename, indexname, indexdef FROM pg_indexes WHERE schemaname IN ('sales', 'public')",
                    "SELECT connamespace::regnamespace::text, conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'",
                    "SELECT relname FROM pg_class WHERE relnamespace = 'sales'::regnamespace",
                    "SELECT pg_get_serial_sequence('sales.invoice', 'id'), col_description('sales.invoice'::regclass, 6)",
                    "SELECT reltuples FROM pg_class WHERE oid = 'sales.invoice'::regclass");
            assertThat(listings(db.sharded())).containsExactlyInAnyOrderElementsOf(listings(db.plain()));

            db.assertSameError("DROP TABLE sales.invoice");
            db.assertSameError("DROP SCHEMA sales");
            db.both("DROP INDEX sales.folded", "INSERT INTO sales.invoice (id, code) VALUES (20, 'A')");
            db.both("DROP SCHEMA sales CASCADE", "INSERT INTO reminder VALUES (99)", "DELETE FROM invoice");
            db.assertSameError("SELECT * FROM sales.invoice");
            assertThat(Sql.rows(db.node(1), "SELECT to_regnamespace('sales')")).containsExactly("NULL");
        }
    }

    private static List<String> listings(Connection connection) throws SQLException {
        DatabaseMetaData meta = connection.getMetaData();
        String[] table = {"TABLE_SCHEM", "TABLE_NAME"};
        String[] key = {"PKTABLE_SCHEM", "PKTABLE_NAME", "PK_NAME", "FKTABLE_SCHEM", "FKTABLE_NAME", "FK_NAME"};
        List<String> all = new ArrayList<>(rows(meta.getTables(null, "sales", "%", null), table));
        for (String schema : new String[] {"sales", "public", null}) {
            all.addAll(rows(meta.getColumns(null, schema, "invoice", "%"), "TABLE_SCHEM", "TABLE_NAME", "COLUMN_NAME"));
            all.addAll(rows(meta.getPrimaryKeys(null, schema, "note"), "TABLE_SCHEM", "TABLE_NAME", "PK_NAME"));
            all.addAll(rows(meta.getIndexInfo(null, schema, "invoice", false, true), "TABLE_SCHEM", "INDEX_NAME"));
            all.addAll(rows(meta.getImportedKeys(null, schema, "invoice"), key));
            all.addAll(rows(meta.getExportedKeys(null, schema, "invoice"), key));
        }
        try (PreparedStatement select = connection.prepareStatement("SELECT n FROM sales.line WHERE invoice_id = 1")) {
            all.add(select.executeQuery().getMetaData().getTableName(1));
        }
        return all;
    }

    private static List<String> rows(ResultSet result, String... labels) throws SQLException {
        List<String> rows = new ArrayList<>();
        while (result.next()) {
            List<String> row = new ArrayList<>();
            for (String label : labels) {
                row.add(result.getString(label));
            }
            rows.add(String.join("|", row));
        }
        return rows;
    }

    @OnEngines(POSTGRESQL)
    void theShardsAreVerifiedAndResharded(Engine engine) throws SQLException {
        try (Fixture db = filled(engine)) {
            Path moved = db.writeConfig(
                    "moved.yaml", TABLES.replace("count: 4", "count: 3").replace("{broadcast: true}", "{node: db1}"));
            for (String command : List.of("verify", "check", "status")) {
                Cli result = Cli.run(db, command);
                assertThat(result.code()).as(result.toString()).isZero();
            }
            Cli compared = Cli.run(db, "verify", "--against", db.plainUrl());
            assertThat(compared.code()).as(compared.toString()).isZero();
            Cli reshard = Cli.run(db, "reshard", "--to", moved.toString());
            assertThat(reshard.code()).as(reshard.toString()).isZero();
            assertThat(Cli.run("verify", "-c", moved.toString()).code()).isZero();

            try (Connection after = DriverManager.getConnection(Fixture.url(moved))) {
                for (Connection each : List.of(after, db.plain())) {
                    Sql.execute(
                            each, "INSERT INTO sales.invoice (code) VALUES ('d')", "DELETE FROM invoice WHERE id = 1");
                }
                for (String table : List.of("sales.invoice", "sales.line", "sales.currency", "reminder")) {
                    assertThat(Sql.rows(after, "TABLE " + table))
                            .containsExactlyInAnyOrderElementsOf(Sql.rows(db.plain(), "TABLE " + table));
                }
            }
            assertThat(Sql.rows(db.node(0), "SELECT code FROM sales.invoice_0")).containsExactly("c");
        }
    }

    @OnEngines(POSTGRESQL)
    void theSchemaIsImportedWithWhatItsTablesNeed(Engine engine) throws SQLException {
        try (Fixture db = create(engine, """
                tables:
                  invoice: {key: id, rule: {type: mod, count: 2}}
                  sales.invoice: {key: id, rule: {type: mod, count: 4}}
                  sales.currency: {broadcast: true}
                """, "")) {
            Sql.execute(db.plain(), """
                    CREATE SCHEMA sales;
                    GRANT USAGE ON SCHEMA sales TO PUBLIC;
                    CREATE TYPE sales.state AS ENUM ('open', 'paid');
                    CREATE SEQUENCE sales.ticket START 7;
                    CREATE FUNCTION sales.shout() RETURNS trigger LANGUAGE plpgsql
                      AS $$ BEGIN NEW.note := upper(NEW.note); RETURN NEW; END $$;
                    CREATE TABLE invoice (id INT PRIMARY KEY);
                    CREATE TABLE sales.currency (code TEXT PRIMARY KEY);
                    CREATE TABLE sales.invoice (id SERIAL PRIMARY KEY, code TEXT UNIQUE, note TEXT, state sales.state,
                      currency TEXT REFERENCES sales.currency, origin INT REFERENCES invoice);
                    CREATE INDEX by_state ON sales.invoice (state);
                    CREATE TABLE sales.draft (id INT);
                    CREATE VIEW sales.codes AS SELECT code FROM sales.currency;
                    CREATE VIEW paid AS SELECT id FROM sales.invoice;
                    CREATE VIEW sales.origins AS SELECT id FROM invoice;
                    INSERT INTO invoice VALUES (1);
                    INSERT INTO sales.currency VALUES ('eur');
                    INSERT INTO sales.invoice (code, note, state, currency, origin)
                      VALUES ('a', 'x', 'open', 'eur', 1), ('b', 'y', 'paid', NULL, NULL);
                    CREATE TRIGGER shout BEFORE INSERT ON sales.invoice FOR EACH ROW EXECUTE FUNCTION sales.shout();
                    GRANT SELECT ON sales.invoice TO PUBLIC;
                    SELECT nextval('sales.ticket')""");
            assertThat(Cli.run(db, "import", "--from", db.plainUrl()).toString())
                    .contains("Nothing was changed", "table sales.draft", "view sales.origins");
            Sql.execute(db.plain(), "DROP TABLE sales.draft", "DROP VIEW sales.origins");
            Cli imported = Cli.run(db, "import", "--from", db.plainUrl());
            assertThat(imported.code()).as(imported.toString()).isZero();
            assertEachSame(
                    db,
                    "INSERT INTO sales.invoice (code, note) VALUES ('c', 'z') RETURNING id, note",
                    "SELECT nextval('sales.ticket'), * FROM sales.codes",
                    "TABLE paid",
                    "SELECT indexname FROM pg_indexes WHERE schemaname = 'sales'");
            db.assertSameTables("invoice", "sales.invoice");
            Cli verified = Cli.run(db, "verify", "--against", db.plainUrl());
            assertThat(verified.code()).as(verified.toString()).isZero();
            db.assertSameError("INSERT INTO sales.invoice (code) VALUES ('a')");
            db.assertSameError("DELETE FROM invoice");

            Sql.execute(db.node(1), "UPDATE sales.invoice_1 SET note = 'w'", "DROP TRIGGER shout ON sales.invoice_3");
            assertThat(Cli.run(db, "verify", "--against", db.plainUrl()).toString())
                    .contains("differs in note", "trigger shout on sales.invoice");
        }
    }

    @OnEngines(POSTGRESQL)
    void resultsAndCountsAreCachedApartFromANamesakes(Engine engine) throws SQLException {
        try (RedisServer redis = RedisServer.start();
                Fixture db = create(engine, """
                        redis: {url: "%s"}
                        tables:
                          t: {key: id, rule: {type: mod, count: 2}, cache: {ttl: 1h}}
                          sales.t: {key: id, rule: {type: mod, count: 2}, cache: {ttl: 1h}, counters: [v]}
                        """.formatted(redis.url()), "")) {
            db.both(
                    "CREATE SCHEMA sales",
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT)",
                    "CREATE TABLE sales.t (id INT PRIMARY KEY, v INT)",
                    "INSERT INTO sales.t VALUES (1, 1), (2, 1)");
            for (String change : List.of(
                    "INSERT INTO t VALUES (9, 1)",
                    "UPDATE sales.t SET v = 2 WHERE id = 1",
                    "SET search_path TO sales",
                    "ALTER TABLE t ADD w INT",
                    "TRUNCATE sales.t",
                    "INSERT INTO t VALUES (2, 1)")) {
                db.both(change);
                assertEachSame(
                        db, "SELECT * FROM t", "SELECT * FROM sales.t", "SELECT COUNT(*) FROM sales.t WHERE v = 1");
            }
            Sql.execute(db.node(0), "DELETE FROM sales.t_0");
            assertEachSame(db, "SELECT * FROM sales.t", "SELECT COUNT(*) FROM sales.t WHERE v = 1");
        }
    }

    @OnEngines(POSTGRESQL)
    void privilegesTellATableFromItsNamesake(Engine engine) throws SQLException {
        try (Fixture db = filled(engine)) {
            String url = Fixture.url(db.writeConfig("users.yaml", TABLES + """
                    users:
                      seller: {password: x, allow: [], tables: {sales.invoice: [select, update]}}
                      buyer: {password: x, tables: {sales.invoice: []}}
                    """));
            try (Connection seller = DriverManager.getConnection(url, "seller", "x");
                    Connection buyer = DriverManager.getConnection(url, "buyer", "x")) {
                Sql.execute(seller, "UPDATE sales.invoice SET total = 1");
                assertThat(Sql.number(seller, "SELECT SUM(total) FROM sales.invoice"))
                        .isEqualTo(3);
                assertThatThrownBy(() -> Sql.rows(seller, "TABLE invoice")).hasMessageContaining("denied");
                Sql.execute(buyer, "SET search_path TO sales");
                assertThat(Sql.rows(buyer, "TABLE public.invoice")).hasSize(2);
                for (String sql : List.of(
                        "TABLE sales.invoice",
                        "TABLE invoice",
                        "TABLE sales.invoice_0",
                        "TABLE public.\"sales.invoice\"",
                        "TRUNCATE sales.invoice",
                        "CREATE TABLE copied AS SELECT * FROM sales.invoice")) {
                    assertThatThrownBy(() -> Sql.execute(buyer, sql), sql).hasMessageContaining("denied");
                }
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void aDumpIsLoaded(Engine engine) throws SQLException, IOException {
        try (Fixture db = create(engine, TABLES, "")) {
            Path dump = Files.writeString(db.config().resolveSibling("dump.sql"), """
                    SELECT pg_catalog.set_config('search_path', '', false);
                    CREATE SCHEMA sales;
                    CREATE TYPE sales.state AS ENUM ('open', 'paid');
                    CREATE FUNCTION sales.shout() RETURNS trigger LANGUAGE plpgsql
                        AS $$ BEGIN NEW.code := upper(NEW.code); RETURN NEW; END $$;
                    CREATE TABLE sales.invoice (id integer NOT NULL, code text, state sales.state);
                    ALTER TABLE sales.invoice OWNER TO app;
                    CREATE SEQUENCE sales.invoice_id_seq AS integer START WITH 1 INCREMENT BY 1;
                    ALTER SEQUENCE sales.invoice_id_seq OWNED BY sales.invoice.id;
                    ALTER TABLE ONLY sales.invoice ALTER COLUMN id SET DEFAULT nextval('sales.invoice_id_seq'::regclass);
                    COPY sales.invoice (id, code, state) FROM stdin;
                    1\ta\topen
                    2\tb\tpaid
                    \\.
                    SELECT pg_catalog.setval('sales.invoice_id_seq', 2, true);
                    ALTER TABLE ONLY sales.invoice ADD CONSTRAINT invoice_pkey PRIMARY KEY (id);
                    CREATE TRIGGER shout BEFORE INSERT ON sales.invoice FOR EACH ROW EXECUTE FUNCTION sales.shout();
                    """);
            Cli load = Cli.run(db, "sql", "-f", dump.toString());
            assertThat(load.code()).as(load.toString()).isZero();
            Sql.execute(db.sharded(), "INSERT INTO sales.invoice (code) VALUES ('c')");
            assertThat(Sql.rows(db.sharded(), "SELECT * FROM sales.invoice ORDER BY id"))
                    .containsExactly("1|a|open", "2|b|paid", "3|C|NULL");
            db.assertRefused("UPDATE sales.invoice SET id = 4 WHERE id = 1");
            db.assertRefused("CREATE UNIQUE INDEX ON sales.invoice (code)");
        }
    }

    @OnEngines(POSTGRESQL)
    void whatWouldSeeOneNodeIsRefused(Engine engine) throws SQLException {
        try (Fixture db = filled(engine)) {
            for (String sql : List.of(
                    "SELECT * FROM sales.invoice, public.invoice",
                    "SELECT (SELECT sales.invoice.id FROM (SELECT 0 AS id) invoice) FROM sales.invoice",
                    "WITH gone AS (DELETE FROM sales.currency RETURNING code) SELECT * FROM gone",
                    "PREPARE p AS DELETE FROM sales.currency",
                    "DO $$ BEGIN DELETE FROM sales.currency; END $$",
                    "CREATE FUNCTION f() RETURNS BIGINT AS 'SELECT COUNT(*) FROM sales.invoice' LANGUAGE sql",
                    "SELECT NULL::sales.invoice",
                    "CREATE VIEW sales.v AS SELECT * FROM sales.invoice",
                    "CREATE VIEW v AS SELECT * FROM sales.invoice_0, invoice i",
                    "CREATE VIEW sales.note AS SELECT 1",
                    "SELECT 1 AS id INTO sales.note",
                    "CREATE TABLE sales.unlisted (id INT REFERENCES sales.invoice)",
                    "CREATE TABLE \"sales.other\" (id INT)",
                    "DROP TABLE sales.invoice_2",
                    "CREATE TABLE sales.shard_x (id INT)",
                    "ALTER TABLE sales.line RENAME TO item",
                    "ALTER TABLE sales.line SET SCHEMA public",
                    "ALTER SCHEMA sales RENAME TO shop")) {
                db.assertRefused(sql);
            }
            String fewer = Fixture.url(
                    db.writeConfig("fewer.yaml", "tables: {invoice: {key: id, rule: {type: mod, count: 2}}}"));
            try (Connection other = DriverManager.getConnection(fewer)) {
                assertMisconfigured(() -> Sql.execute(other, "DELETE FROM sales.currency"), "does not list");
            }
        }
    }

    @OnEngines({POSTGRESQL, H2})
    void aNameThatCannotBeListedFailsTheConfiguration(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "")) {
            List<String> entries = engine == H2
                    ? List.of("sales.t: {node: db1}")
                    : List.of(
                            "public.t: {node: db1}",
                            "sales.T: {node: db1}",
                            "sales.t: {key: id, rule: {type: mod, count: 2}, name: 't_{shard}'}");
            for (int i = 0; i < entries.size(); i++) {
                String url = Fixture.url(db.writeConfig(i + ".yaml", "tables: {" + entries.get(i) + "}"));
                assertMisconfigured(() -> Sql.execute(DriverManager.getConnection(url), "SELECT 1"), "Cannot list");
            }
        }
    }

    private static void assertMisconfigured(ThrowingCallable action, String message) {
        assertThatThrownBy(action)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("F0000"));
    }
}
