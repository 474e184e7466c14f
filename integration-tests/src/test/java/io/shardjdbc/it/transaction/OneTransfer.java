package io.shardjdbc.it.transaction;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** A process that moves 10 from account 0 to account 1, and commits when it is told to. */
public final class OneTransfer {
    private OneTransfer() {}

    public static void main(String[] arguments) throws SQLException, IOException {
        try (Connection connection = DriverManager.getConnection(arguments[0])) {
            Bank.move(connection, 0, 1, 10);
            System.out.println("ready");
            if (System.in.read() >= 0) {
                connection.commit();
                System.out.println("committed");
            }
        }
    }
}
