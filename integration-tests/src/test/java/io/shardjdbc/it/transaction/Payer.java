package io.shardjdbc.it.transaction;

import io.shardjdbc.ShardConnection;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;

/**
 * A process whose 16 threads replay the same payments as every other such process, and repeat each until it is
 * acknowledged. Payment n adds n to an account: by a once-only statement, or every tenth by a once-only transfer.
 */
public final class Payer {
    static final int PAYMENTS = 1000;
    static final String LOCK = "payer";
    private static final int THREADS = 16;

    private Payer() {}

    static boolean isTransfer(int payment) {
        return payment % 10 == 0;
    }

    static int payee(int payment) {
        return isTransfer(payment) ? payment / 10 % (Bank.ACCOUNTS / 2) * 2 + 1 : payment % Bank.ACCOUNTS;
    }

    /** Takes the URL. */
    public static void main(String[] arguments) throws InterruptedException, IOException, SQLException {
        try (Connection own = DriverManager.getConnection(arguments[0])) {
            boolean locked = own.unwrap(ShardConnection.class).tryLock(LOCK, Duration.ZERO) != null;
            System.out.println("locked " + locked);
            // Two threads of each process have each share, so that four may make a payment at the same moment.
            Concurrently.threads(THREADS, thread -> payShare(arguments[0], thread / 2));
            if (locked) {
                // It keeps the lock until it is killed, however slowly the other processes start.
                System.in.read();
            }
        }
    }

    private static void payShare(String url, int share) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url)) {
            for (int payment = share; payment < PAYMENTS; payment += THREADS / 2) {
                int number = payment;
                Await.until("payment " + number + " is made", () -> pay(connection, number));
                System.out.println("paid " + payment);
            }
        }
    }

    private static boolean pay(Connection connection, int payment) throws SQLException {
        connection.setAutoCommit(!isTransfer(payment));
        if (!isTransfer(payment)) {
            String hint = "/* shard: once='pay-" + payment + "' */";
            String sql = hint + " UPDATE account SET balance = balance + ? WHERE id = ?";
            return Sql.update(connection, sql, payment, payee(payment)) == 1;
        }
        try {
            if (connection.unwrap(ShardConnection.class).once("pay-" + payment)) {
                Bank.move(connection, payee(payment) - 1, payee(payment), payment);
            }
            connection.commit();
            return true;
        } finally {
            connection.rollback();
        }
    }
}
