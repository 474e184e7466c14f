package io.shardjdbc.it.transaction;

import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** A process that tries to register every address, under ids of its own, and prints each answer. */
public final class Registrar {
    static final int ADDRESSES = 80;

    private Registrar() {}

    /** Takes the URL and 0 or 1. Its rows go to other shards than the rival's rows for the same address. */
    public static void main(String[] arguments) throws SQLException, IOException {
        int side = Integer.parseInt(arguments[1]);
        try (Connection connection = DriverManager.getConnection(arguments[0])) {
            Sql.rows(connection, "SELECT * FROM member");
            System.out.println("ready");
            if (System.in.read() < 0) {
                return;
            }
            for (int i = 0; i < ADDRESSES; i++) {
                try {
                    Sql.update(connection, "INSERT INTO member VALUES (?, ?)", 2 * i + side, i + "@example.com");
                    System.out.println("won " + (2 * i + side));
                } catch (SQLException e) {
                    System.out.println("lost " + e.getSQLState());
                }
            }
        }
    }
}
