package io.shardjdbc.benchmark.applications;

import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Sets up an application's tables in one database.
 *
 * @param keepsKeysAcrossNodes false for a contender that cannot enforce such foreign keys
 */
record Installer(Engine engine, Connection connection, boolean keepsKeysAcrossNodes) {
    /** Runs DDL in which {@code GENERATED_ID} and {@code DATE_TIME} stand for the database's own words. */
    void define(String... statements) throws SQLException {
        boolean mySql = engine.isMySqlFamily();
        for (String statement : statements) {
            Sql.execute(
                    connection,
                    statement
                            .replace("GENERATED_ID", (mySql ? "BIGINT AUTO_INCREMENT" : "BIGSERIAL") + " PRIMARY KEY")
                            .replace("DATE_TIME", mySql ? "DATETIME" : "TIMESTAMP"));
        }
    }

    /** Adds a foreign key whose two rows may be on different nodes. */
    void referAcrossNodes(String table, String columns, String parent) throws SQLException {
        if (keepsKeysAcrossNodes) {
            define("ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s".formatted(table, columns, parent));
        }
    }

    void load(String table, int count, IntFunction<List<?>> row) throws SQLException {
        Jdbc.load(engine, connection, table, count, row);
    }

    /** For a table whose rows give their number as the id, after which generated ids go on. */
    void loadNumbered(String table, int count, IntFunction<List<?>> row) throws SQLException {
        load(table, count, row);
        if (!engine.isMySqlFamily()) {
            Sql.execute(connection, "SELECT setval('%s_id_seq', %d)".formatted(table, count));
        }
    }
}
