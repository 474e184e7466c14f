package io.shardjdbc.it.transaction;

import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Random;

/** A process that makes random transfers until it is killed, and prints the name of each that was acknowledged. */
public final class Teller {
    static final String ACKNOWLEDGED = "acknowledged ";
    static final String ROLLED_BACK = "rolled back ";

    private Teller() {}

    /** Takes the URL and a number that no other teller has. */
    public static void main(String[] arguments) throws InterruptedException {
        int teller = Integer.parseInt(arguments[1]);
        Concurrently.threads(4, thread -> {
            Random random = new Random(teller * 10L + thread);
            for (int count = 0; ; count++) {
                String name = teller + "-" + thread + "-" + count;
                try (Connection connection = DriverManager.getConnection(arguments[0])) {
                    for (int i = 0; i < 100; i++) {
                        transfer(connection, name + "-" + i, random);
                    }
                } catch (SQLException nodeIsDown) {
                    Thread.sleep(50);
                }
            }
        });
    }

    private static void transfer(Connection connection, String name, Random random) throws SQLException {
        int even = 2 * random.nextInt(Bank.ACCOUNTS / 2);
        int odd = 2 * random.nextInt(Bank.ACCOUNTS / 2) + 1;
        int amount = random.nextInt(41) - 20;
        // Each node is the first in turn, and so the decider, while the rows are locked in one order.
        connection.setAutoCommit(false);
        Bank.balance(connection, random.nextInt(2));
        Bank.move(connection, even, odd, amount);
        Sql.update(
                connection, "INSERT INTO ledger VALUES (?, ?, ?), (?, ?, ?)", even, name, -amount, odd, name, amount);
        try {
            connection.commit();
            System.out.println(ACKNOWLEDGED + name + ".");
        } catch (SQLException e) {
            if (!"08007".equals(e.getSQLState())) {
                System.out.println(ROLLED_BACK + name + ".");
            }
            throw e;
        }
    }
}
