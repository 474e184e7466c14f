package io.shardjdbc.it.cli;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Rights;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What {@code shard check} says of accounts that have less than the manual lists. */
class AccountRightsTest {
    private static final String TABLES = "tables: {t: {key: k, rule: {type: mod, count: 2}}}";
    private static final String CREATE = "CREATE TABLE t (id SERIAL PRIMARY KEY, k INT)";
    private static final Set<String> DISPENSABLE = Set.of(
            "PROCESS",
            "REFERENCES",
            "LOCK TABLES",
            "CREATE VIEW",
            "SHOW VIEW",
            "CREATE ROUTINE",
            "ALTER ROUTINE",
            "EXECUTE");
    private static final Pattern GRANT = Pattern.compile("GRANT (.+) ON (.+) TO .+");

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void eachListedRightIsNamedWhenItIsTakenAway(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            Account account = db.createAccount();
            db.grantListedRights(account);
            try (Connection owner = account.connect()) {
                Sql.execute(owner, CREATE, "INSERT INTO t (k) VALUES (1), (2)");
            }
            Database node = db.database(1);
            if (engine == POSTGRESQL) {
                node.administer(
                        "REVOKE ALL ON DATABASE " + node.name() + " FROM PUBLIC",
                        "REVOKE ALL ON SCHEMA public FROM PUBLIC");
            }
            List<String> before = contents(db);
            assertThat(check(account, 0)).doesNotContain("lacks");

            for (String grant : Rights.grants(engine, node.name(), account.name())) {
                Matcher parts = GRANT.matcher(grant);
                assertThat(parts.matches()).isTrue();
                for (String right : parts.group(1).split(", ", -1)) {
                    String what = right + " ON " + parts.group(2);
                    node.administer("REVOKE " + what + " FROM " + account.name());
                    Cli check = Cli.run("check", "--config", account.config().toString());
                    node.administer("GRANT " + what + " TO " + account.name());
                    assertThat(check.out() + check.err()).contains(right);
                    boolean dispensable = DISPENSABLE.contains(right)
                            || what.contains("data_lock_waits")
                            || (engine == POSTGRESQL && right.equals("CREATE"));
                    assertThat(check.code()).as(check.toString()).isEqualTo(dispensable ? 0 : 1);
                }
            }
            assertThat(contents(db)).isEqualTo(before);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void accountsBesideAnOwnerAreToldWhatTheyCannotDo(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            Sql.execute(db.sharded(), CREATE);
            Account account = db.createAccount();
            grant(db, "SELECT", account);
            assertThat(check(account, 0)).contains("can only read", "cannot change the schema");

            grant(db, "INSERT, UPDATE, DELETE", account);
            assertThat(check(account, 1)).contains("TEMPORARY");

            for (int node = 0; node < 2; node++) {
                String database = db.database(node).name();
                db.database(node)
                        .administer((engine == POSTGRESQL
                                        ? "GRANT TEMPORARY ON DATABASE %s TO %s"
                                        : "GRANT CREATE TEMPORARY TABLES ON %s.* TO %s")
                                .formatted(database, account.name()));
            }
            if (engine == POSTGRESQL) {
                assertThat(check(account, 1)).contains("USAGE on the sequence");
                db.administer("GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO " + account.name());
            } else if (engine.isMySql()) {
                db.administer("GRANT XA_RECOVER_ADMIN ON *.* TO " + account.name());
            }
            assertThat(check(account, 0)).contains("cannot change the schema").doesNotContain("can only read");
            try (Connection application = account.connect()) {
                Sql.execute(application, "INSERT INTO t (k) VALUES (1), (2)", "UPDATE t SET k = k + 1");
                assertThat(Sql.rows(application, "SELECT * FROM t ORDER BY id")).containsExactly("1|2", "2|3");
            }
            if (engine == POSTGRESQL) {
                db.database(1).administer("REVOKE UPDATE ON shard_commit_sums FROM " + account.name());
                assertThat(check(account, 1)).contains("UPDATE on shard_commit_sums");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void theShardOfANewPeriodIsTriedAndDropped(Engine engine) throws SQLException {
        try (Fixture db =
                Fixture.create(engine, 2, "tables: {log: {key: day, rule: {type: month, begin: 2020-01-01}}}")) {
            Sql.execute(db.sharded(), "CREATE TABLE log (day DATE, v INT)");
            if (engine.isMySqlFamily()) {
                Sql.execute(db.sharded(), "CREATE TRIGGER once BEFORE INSERT ON log FOR EACH ROW SET NEW.v = 1");
            }
            Account other = db.createAccount();
            if (engine == POSTGRESQL) {
                grant(db, "SELECT, INSERT, UPDATE, DELETE", other);
            }
            db.grantListedRights(other);
            if (engine.isMySqlFamily()) {
                db.administer("REVOKE TRIGGER ON * FROM " + other.name());
            }
            List<String> before = contents(db);

            assertThat(Cli.run(db, "check").out())
                    .contains("log on db1: can make the shard of a new period", "No problems");
            assertThat(check(other, engine == POSTGRESQL ? 0 : 1))
                    .contains("log on db1: A new period of log needs a shard");
            assertThat(contents(db)).isEqualTo(before);
        }
    }

    private static void grant(Fixture db, String rights, Account account) throws SQLException {
        if (db.engine() == POSTGRESQL) {
            for (int node = 0; node < 2; node++) {
                db.database(node)
                        .administer("REVOKE TEMPORARY ON DATABASE "
                                + db.database(node).name() + " FROM PUBLIC");
            }
        }
        String tables = db.engine() == POSTGRESQL ? "ALL TABLES IN SCHEMA public" : "*";
        db.administer("GRANT " + rights + " ON " + tables + " TO " + account.name());
    }

    private static String check(Account account, int exitCode) {
        Cli check = Cli.run("check", "--config", account.config().toString());
        assertThat(check.code()).as(check.toString()).isEqualTo(exitCode);
        return check.out() + check.err();
    }

    private static List<String> contents(Fixture db) throws SQLException {
        List<String> names = new ArrayList<>();
        for (int node = 0; node < 2; node++) {
            try (Connection admin = db.database(node).connectAsAdministrator()) {
                String schema = Objects.requireNonNullElse(admin.getSchema(), admin.getCatalog());
                names.addAll(Sql.column(
                        admin,
                        "SELECT table_name FROM information_schema.tables WHERE table_schema = ?"
                                + " UNION SELECT routine_name FROM information_schema.routines WHERE routine_schema = ? ORDER BY 1",
                        schema,
                        schema));
            }
        }
        return names;
    }
}
