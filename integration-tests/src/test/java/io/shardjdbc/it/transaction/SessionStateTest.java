package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** With one physical connection per node, so that every logical connection inherits the last one's. */
class SessionStateTest {
    private static Fixture open(Engine engine) throws SQLException {
        Fixture db = Bank.open(Bank.builder(engine).nodeOptions("pool: {maximumPoolSize: 1}"));
        Bank.fill(db.plain());
        return db;
    }

    /** The expressions must have the plain database's values on both nodes. */
    private static void assertOnBothNodes(Fixture db, String expressions) throws SQLException {
        db.assertSame("SELECT " + expressions + " FROM account WHERE id = 0");
        db.assertSame("SELECT " + expressions + " FROM account WHERE id = 1");
    }

    private static List<String> onBothNodes(Connection connection, String expressions) throws SQLException {
        return List.of(
                Sql.rows(connection, "SELECT " + expressions + " FROM account WHERE id = 0")
                        .get(0),
                Sql.rows(connection, "SELECT " + expressions + " FROM account WHERE id = 1")
                        .get(0));
    }

    private static void assertKeptAndNotLeaked(Fixture db, String expressions, String... statements)
            throws SQLException {
        try (Connection other = db.connect()) {
            List<String> untouched = onBothNodes(other, expressions);
            db.both(statements);
            assertThat(onBothNodes(db.sharded(), expressions)).doesNotContainAnyElementsOf(untouched);
            assertThat(onBothNodes(other, expressions)).isEqualTo(untouched);
            assertOnBothNodes(db, expressions);
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void mySqlVariablesReachEveryNodeAndNoOtherConnection(Engine engine) throws SQLException {
        try (Fixture db = open(engine)) {
            assertKeptAndNotLeaked(db, "@@time_zone", "SET time_zone = '+05:30'");
            assertKeptAndNotLeaked(
                    db, "@@sql_mode", "SET SESSION sql_mode = CONCAT(@@sql_mode, ',ANSI_QUOTES,REAL_AS_FLOAT')");
            db.assertSame("SELECT \"balance\" FROM \"account\" WHERE \"id\" = 1");
            assertKeptAndNotLeaked(db, "@@collation_connection", "SET NAMES utf8mb4 COLLATE utf8mb4_bin");
            assertKeptAndNotLeaked(
                    db, "@@foreign_key_checks", "/*!40014 SET @old = @@foreign_key_checks, FOREIGN_KEY_CHECKS = 0 */");
            assertKeptAndNotLeaked(db, "YEAR(NOW())", "SET timestamp = 1000000000");
            assertKeptAndNotLeaked(
                    db, "@a, @b, @c, HEX(@d)", "SET @a = 1.50, @b := 'it''s \\\\ é', @c = 1e-1, @d = X'00FF'");
            assertKeptAndNotLeaked(db, "@e, @f", "SELECT 5 INTO @e", "SELECT @f := @e + 1");
            String isolation = engine.isMySql() ? "transaction_isolation" : "tx_isolation";
            assertKeptAndNotLeaked(db, "@@" + isolation, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
            db.both("SET foreign_key_checks = @old, time_zone = DEFAULT, @@session." + isolation
                    + " = 'REPEATABLE-READ'");
            assertOnBothNodes(db, "@@foreign_key_checks, @@time_zone, @@" + isolation);
            db.assertSameError("SET no_such_variable = 1");
            db.assertSameError("SET time_zone = 'nowhere'");
            db.assertRefused("SET sql_select_limit = 1");
            db.assertRefused("USE mysql");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, H2})
    void autocommitCanBeSwitchedInSql(Engine engine) throws SQLException {
        try (Fixture db = open(engine)) {
            String set = engine == Engine.H2 ? "SET AUTOCOMMIT " : "SET autocommit = ";
            db.both(set + "OFF", "UPDATE account SET balance = 1", "ROLLBACK", "UPDATE account SET balance = id");
            assertThat(db.sharded().getAutoCommit()).isFalse();
            db.both(set + "ON", "ROLLBACK");
            db.assertSameTables("account");
        }
    }

    @Test
    void postgresSettingsFollowItsTransactions() throws SQLException {
        try (Fixture db = open(Engine.POSTGRESQL)) {
            String zone = "current_setting('TimeZone')";
            String tenant = "NULLIF(current_setting('app.tenant', true), '')";
            assertKeptAndNotLeaked(db, zone, "SET TIME ZONE 'Asia/Tokyo'");
            assertKeptAndNotLeaked(db, tenant, "SELECT set_config('app.tenant', 'a''b', false)");
            for (String step : List.of(
                    "BEGIN",
                    "SET LOCAL app.tenant = 'local'",
                    "SAVEPOINT s",
                    "SET timezone TO 'Europe/Paris'",
                    "SELECT set_config('app.tenant', 'inner', true)",
                    "ROLLBACK TO s",
                    "SET timezone = 'America/Lima'",
                    "COMMIT",
                    "BEGIN",
                    "RESET timezone",
                    "ROLLBACK",
                    "SET LOCAL app.tenant = 'no effect'",
                    "RESET app.tenant",
                    "RESET ALL")) {
                db.both(step);
                assertOnBothNodes(db, zone + ", " + tenant);
            }
            db.assertSameError("SET no_such_variable = 1");
            db.assertSameError("SET work_mem = 'much'");
        }
    }

    @Test
    void aRoleHoldsOnEveryNodeAndDoesNotStopATwoPhaseCommit() throws SQLException {
        try (Fixture db = open(Engine.POSTGRESQL)) {
            String reader = db.createAccount().name();
            String writer = db.createAccount().name();
            db.administer(
                    "GRANT pg_read_all_data TO " + reader,
                    "GRANT pg_write_all_data TO " + writer,
                    "GRANT %s, %s TO %s".formatted(reader, writer, Server.USER));
            assertKeptAndNotLeaked(db, "current_user", "SET ROLE " + reader);
            db.assertSameError("UPDATE account SET balance = 0 WHERE id = 1");
            db.both("SET ROLE " + writer, "INSERT INTO account VALUES (100, 1), (101, 1)", "RESET ROLE");
            db.assertSameTables("account");
            assertThat(Bank.prepared(db)).isEmpty();
        }
    }

    @Test
    void h2VariablesReachEveryNodeAndNoOtherConnection() throws SQLException {
        try (Fixture db = open(Engine.H2)) {
            assertKeptAndNotLeaked(db, "CAST(@a AS VARCHAR)", "SET @a = 'it''s'");
            assertKeptAndNotLeaked(db, "LOCK_TIMEOUT()", "SET LOCK_TIMEOUT 4321");
            assertKeptAndNotLeaked(db, "EXTRACT(TIMEZONE_MINUTE FROM CURRENT_TIMESTAMP)", "SET TIME ZONE '+05:17'");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void anAdvisoryLockStaysWithItsConnectionAndGoesWithIt(Engine engine) throws SQLException {
        try (Fixture db = open(engine);
                Connection rival = db.connect()) {
            String lock = engine.isMySqlFamily()
                    ? "SELECT GET_LOCK('" + db.database(0).name() + "', 0)"
                    : "SELECT pg_try_advisory_lock(7)::int";
            try (Connection holder = db.connect()) {
                assertThat(Sql.number(holder, lock)).isEqualTo(1);
                Bank.move(holder, 1, 2, 5);
                holder.commit();

                assertThat(Sql.number(rival, lock)).isZero();
                assertThat(Sql.number(holder, lock)).isEqualTo(1);
                assertThat(Bank.balance(db.sharded(), 2)).isEqualTo(105);
            }
            Await.until("the lock is free", () -> Sql.number(rival, lock) == 1);
        }
    }

    @OnEngines
    void aTemporaryTableBelongsToOneConnection(Engine engine) throws SQLException {
        try (Fixture db = open(engine)) {
            try (Connection owner = db.connect()) {
                Sql.execute(
                        owner,
                        "CREATE " + (engine == Engine.H2 ? "LOCAL " : "")
                                + "TEMPORARY TABLE scratch (n INT PRIMARY KEY)");
                Bank.move(owner, 1, 2, 5);
                Sql.execute(owner, "INSERT INTO scratch VALUES (1)");
                owner.commit();
                assertThat(Sql.number(owner, "SELECT COUNT(*) FROM scratch")).isEqualTo(1);
                db.assertSameError("SELECT * FROM scratch");
            }
            db.assertSameError("SELECT * FROM scratch");
        }
    }

    @OnEngines
    void closingRollsBackAndLeavesTheNextConnectionAsNew(Engine engine) throws SQLException {
        try (Fixture db = open(engine)) {
            try (Connection first = db.connect()) {
                first.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
                Bank.move(first, 1, 2, 5);
            }
            try (Connection second = db.connect()) {
                second.setReadOnly(true);
                Sql.rows(second, "SELECT * FROM account");
            }
            Bank.add(db.sharded(), 1, 1);
            Bank.add(db.sharded(), 2, 1);
            assertThat(List.of(Bank.stored(db, 1), Bank.stored(db, 2))).containsOnly(101L);
        }
    }

    @OnEngines
    void anInitialStatementWithoutAutocommitKeepsNoConnection(Engine engine) throws SQLException {
        String variable = engine == Engine.POSTGRESQL ? "app.tenant" : "@tenant";
        String value = engine == Engine.POSTGRESQL ? "current_setting('app.tenant')" : "CONCAT(@tenant, '')";
        try (Fixture db = open(engine);
                Connection idle = db.connect()) {
            idle.setAutoCommit(false);
            Sql.execute(idle, "SET " + variable + " = 'seven'");

            assertThat(Bank.balance(db.sharded(), 0)).isEqualTo(100);
            assertThat(onBothNodes(idle, value)).containsOnly("seven");
        }
    }

    @OnEngines
    void theBoundOnAWaitOutOfOrderEndsWithItsTransaction(Engine engine) throws SQLException {
        String timeout = switch (engine) {
            case MARIADB, MARIADB_CONNECTOR_J, MYSQL, MYSQL_MARIADB_DRIVER -> "@@innodb_lock_wait_timeout";
            case POSTGRESQL -> "current_setting('lock_timeout')";
            case H2 -> "LOCK_TIMEOUT()";
        };
        try (Fixture db = open(engine)) {
            for (boolean autoCommit : List.of(true, false)) {
                Bank.move(db.sharded(), 1, 0, 1);
                db.sharded().commit();
                db.sharded().setAutoCommit(autoCommit);

                assertOnBothNodes(db, timeout);
                db.both("COMMIT");
            }
        }
    }

    @Test
    void aPoolsOwnInitialStatementSurvivesOtherSettings() throws SQLException {
        String pool = "pool: {maximumPoolSize: 1, connectionInitSql: \"SET work_mem = '7MB'\"}";
        try (Fixture db = Bank.open(Bank.builder(Engine.POSTGRESQL).nodeOptions(pool));
                Connection other = db.connect()) {
            Sql.execute(other, "SET work_mem = '9MB'");
            assertThat(onBothNodes(other, "current_setting('work_mem')")).containsOnly("9MB");
            assertThat(onBothNodes(db.sharded(), "current_setting('work_mem')")).containsOnly("7MB");
        }
    }

    @Test
    void aConnectionThatLostItsLockIsOfNoMoreUse() throws SQLException {
        try (Fixture db = Bank.open(Bank.proxied(Engine.POSTGRESQL));
                Connection holder = db.connect()) {
            Sql.execute(holder, "SELECT pg_advisory_lock(7)");
            db.proxy(0).cut();

            assertThatThrownBy(() -> Bank.balance(holder, 2)).hasMessageContaining("db0");
            assertThatThrownBy(() -> Bank.balance(holder, 1)).isInstanceOf(SQLException.class);
            assertThat(holder.isValid(1)).isFalse();
        }
    }
}
