package io.shardjdbc.it.schema;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import java.sql.SQLException;
import java.util.List;

class StoredCodeTest {
    private static final String TABLES = """
            tables:
              users: {key: id, rule: {type: mod, count: 4}}
              country: {broadcast: true}
            """;
    private static final String[] SCHEMA = {
        "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(9) UNIQUE, edits INT)",
        "CREATE TABLE country (code CHAR(2) PRIMARY KEY)",
        "CREATE TABLE log (users INT)"
    };

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void functionsGoToEveryNodeUnlessTheyWouldBypassTheDriver(Engine engine) throws SQLException {
        String function = engine.isMySqlFamily()
                ? "CREATE FUNCTION f(n INT) RETURNS INT DETERMINISTIC BEGIN %s END"
                : "CREATE FUNCTION f(n INT) RETURNS INT LANGUAGE plpgsql AS $$ BEGIN %s END $$";
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(SCHEMA);
            db.assertRefused(function.formatted("RETURN (SELECT COUNT(*) FROM users);"));
            db.assertRefused(function.formatted("INSERT INTO country VALUES ('x'); RETURN 1;"));
            db.both(function.formatted("RETURN n * 2;"), "INSERT INTO users VALUES (1, 'a', 0), (2, 'b', 0)");
            db.assertSame("SELECT f(id) FROM users");
            db.both("DROP FUNCTION f");
            db.assertSameError("SELECT f(id) FROM users WHERE id = 1");
            if (engine == POSTGRESQL) {
                // The failure leaves the transaction, which alone knows the table as it now is, unable to answer.
                db.both("BEGIN", "ALTER TABLE users ADD note TEXT");
                db.assertRefused("CREATE FUNCTION id_of(users) RETURNS INT LANGUAGE sql AS 'SELECT $1.id'");
                db.both("ROLLBACK");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aTriggerMayChangeOnlyWhatTheDriverDoesNotKeep(Engine engine) throws SQLException {
        String set = engine.isMySqlFamily() ? "SET " : "";
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(SCHEMA);
            for (String code : List.of(set + "NEW.id = 1", set + "NEW.email = 'x'", "INSERT INTO log VALUES (1)")) {
                db.assertRefused(trigger(db, "users", code));
            }
            db.assertRefused(trigger(db, "country", set + "NEW.code = 'x'"));
            db.both(
                    trigger(db, "users", set + "NEW.edits = NEW.id + 1"),
                    "INSERT INTO users VALUES (1, 'a', 0), (3, 'b', 0)");
            db.assertRefused("CREATE UNIQUE INDEX by_edits ON users (edits)");
            db.both(
                    "DROP TRIGGER t" + (engine.isMySqlFamily() ? "" : " ON users"),
                    "INSERT INTO users VALUES (7, 'c', 0)");
            db.assertSameTables("users");

            // The driver would take over both keys, since the first cascades into the parent of the second.
            String tie = "ALTER TABLE users ADD FOREIGN KEY (edits) REFERENCES team (id)";
            db.both(
                    "CREATE TABLE firm (id INT PRIMARY KEY)",
                    "CREATE TABLE team (id INT PRIMARY KEY, firm INT, FOREIGN KEY (firm) REFERENCES firm (id) ON DELETE CASCADE)",
                    "DELETE FROM users",
                    trigger(db, "team", set + "NEW.firm = 7"));
            db.assertRefused(tie);
            db.assertSameError("INSERT INTO team VALUES (1, NULL)");
            db.both("DROP TRIGGER t" + (engine.isMySqlFamily() ? "" : " ON team"));
            db.both(trigger(db, "team", set + "NEW.id = NEW.id + 1"), tie);
            if (engine == POSTGRESQL) {
                db.assertRefused(
                        "CREATE OR REPLACE FUNCTION g() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.firm := 7; RETURN NEW; END $$");
            }
        }
    }

    private static String trigger(Fixture db, String table, String code) throws SQLException {
        String head = "CREATE TRIGGER t BEFORE INSERT ON " + table + " FOR EACH ROW ";
        if (db.engine().isMySqlFamily()) {
            return head + code;
        }
        db.both("CREATE OR REPLACE FUNCTION g() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " + code
                + "; RETURN NEW; END $$");
        return head + "EXECUTE FUNCTION g()";
    }
}
