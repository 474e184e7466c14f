package io.shardjdbc.it.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.FixtureBuilder;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Strict;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;

/** Accounts of 100 each, the even ones on node db0 and the odd ones on db1, and a ledger placed likewise. */
final class Bank {
    static final int ACCOUNTS = 40;
    static final int OPENING_BALANCE = 100;
    static final List<Engine> ALL = Engine.tested(
                    Engine.MARIADB, Engine.MARIADB_CONNECTOR_J, Engine.MYSQL, Engine.POSTGRESQL, Engine.H2)
            .toList();
    static final List<Engine> NETWORKED = Engine.tested(
                    Engine.MARIADB, Engine.MARIADB_CONNECTOR_J, Engine.MYSQL, Engine.POSTGRESQL)
            .toList();
    static final List<Engine> SERVERS =
            Engine.tested(Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL).toList();

    static final String TABLES = """
            tables:
              account: {key: id, rule: {type: mod, count: 2}}
              ledger: {key: account, rule: {type: mod, count: 2}}
            """;

    private Bank() {}

    static FixtureBuilder builder(Engine engine) {
        return Fixture.builder(engine).yaml(TABLES);
    }

    /** With a proxy before each node, to which every statement is visible as text. */
    static FixtureBuilder proxied(Engine engine) {
        return builder(engine).proxied().urlOptions(engine == Engine.POSTGRESQL ? "?prepareThreshold=0" : "");
    }

    static Fixture open(Engine engine) throws SQLException {
        return open(builder(engine));
    }

    static Fixture open(FixtureBuilder builder) throws SQLException {
        Fixture db = builder.create();
        fill(db.sharded());
        Strict.handOver(db, List.of("account", "ledger"));
        return db;
    }

    static void fill(Connection connection) throws SQLException {
        Sql.execute(
                connection,
                "CREATE TABLE account (id INT PRIMARY KEY, balance INT NOT NULL)",
                "CREATE TABLE ledger (account INT, name VARCHAR(40), amount INT, PRIMARY KEY (account, name))");
        for (int parity = 0; parity < 2; parity++) {
            List<String> rows = new ArrayList<>();
            for (int id = parity; id < ACCOUNTS; id += 2) {
                rows.add("(" + id + ", " + OPENING_BALANCE + ")");
            }
            Sql.execute(connection, "INSERT INTO account VALUES " + String.join(", ", rows));
        }
    }

    static int add(Connection connection, int account, int amount) throws SQLException {
        return Sql.update(connection, "UPDATE account SET balance = balance + ? WHERE id = ?", amount, account);
    }

    /** Leaves the commit to the caller. */
    static void move(Connection connection, int from, int to, int amount) throws SQLException {
        connection.setAutoCommit(false);
        add(connection, from, -amount);
        add(connection, to, amount);
    }

    static long balance(Connection connection, int account) throws SQLException {
        return Sql.number(connection, "SELECT balance FROM account WHERE id = ?", account);
    }

    /** What a node has committed, read past the driver. */
    static long stored(Fixture db, int account) throws SQLException {
        try (Connection node = db.database(account % 2).connect()) {
            return Sql.number(node, "SELECT balance FROM account_" + account % 2 + " WHERE id = " + account);
        }
    }

    /** The driver's prepared branches on both nodes. */
    static List<String> prepared(Fixture db) throws SQLException {
        List<String> branches = new ArrayList<>();
        for (int index = 0; index < 2; index++) {
            try (Connection node = db.database(index).connect()) {
                CRC32 tag = new CRC32();
                tag.update(node.getCatalog().getBytes(UTF_8));
                String suffix = "." + HexFormat.of().toHexDigits((int) tag.getValue());
                prepared(db.engine(), node).stream()
                        .filter(name -> name.endsWith(suffix))
                        .forEach(branches::add);
            }
        }
        return branches;
    }

    /** Everybody's. */
    static List<String> prepared(Engine engine, Connection node) throws SQLException {
        return Sql.rows(
                node,
                switch (engine) {
                    case MARIADB, MARIADB_CONNECTOR_J, MYSQL, MYSQL_MARIADB_DRIVER -> "XA RECOVER";
                    case POSTGRESQL -> "SELECT gid FROM pg_prepared_xacts";
                    case H2 -> "SELECT TRANSACTION_NAME FROM INFORMATION_SCHEMA.IN_DOUBT";
                });
    }

    static void awaitRecovery(Fixture db) {
        Await.until("nothing is prepared", () -> prepared(db).isEmpty());
    }
}
