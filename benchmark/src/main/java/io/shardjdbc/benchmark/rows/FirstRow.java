package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.Jdbc;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** Connects, reads one row, prints its digest and ends at once. Takes the URL, user, password, query and key. */
public final class FirstRow {
    private FirstRow() {}

    public static void main(String[] arguments) throws SQLException {
        Connection connection = DriverManager.getConnection(arguments[0], arguments[1], arguments[2]);
        System.out.println(Jdbc.query(connection, arguments[3], Long.parseLong(arguments[4])));
        Runtime.getRuntime().halt(0);
    }
}
