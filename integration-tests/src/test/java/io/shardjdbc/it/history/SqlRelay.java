package io.shardjdbc.it.history;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The main class of a child process: it runs what each {@link RelayConnection} sends on a JDBC connection of its own.
 * The history stays in the parent, where no kill can lose it. It ends with its standard input. It may use only what every release has.
 */
public final class SqlRelay {
    static final String LISTENING = "listening on ";
    static final String BEGIN = "BEGIN";
    static final String COMMIT = "COMMIT";
    static final String ROLLBACK = "ROLLBACK";

    /** The SQLState that stands for an unchecked exception. */
    static final String CRASH = "crash";

    private static volatile String url;

    private Connection connection;
    private int usualIsolation;
    private boolean inTransaction;

    private SqlRelay() {}

    public static void main(String[] arguments) throws IOException {
        url = arguments[0];
        ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        new Thread(() -> acceptAll(listener)).start();
        System.out.println(LISTENING + listener.getLocalPort());
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }

    private static void acceptAll(ServerSocket listener) {
        try {
            while (true) {
                Socket socket = listener.accept();
                socket.setTcpNoDelay(true);
                new Thread(() -> new SqlRelay().serve(socket)).start();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            ObjectInputStream in = new ObjectInputStream(socket.getInputStream());
            ObjectOutputStream out = new ObjectOutputStream(new BufferedOutputStream(socket.getOutputStream()));
            while (true) {
                out.writeObject(answer(in.readUTF(), (Object[]) in.readObject()));
                out.reset();
                out.flush();
            }
        } catch (IOException | ClassNotFoundException parentHasClosed) {
            disconnect();
        }
    }

    /** The rows or the failure, after which no transaction is open. */
    private Object answer(String sql, Object[] parameters) {
        try {
            connect();
            return run(sql, parameters);
        } catch (SQLException e) {
            leaveTransaction();
            return new SQLException(e.getMessage(), String.valueOf(e.getSQLState()), e.getErrorCode());
        } catch (RuntimeException e) {
            disconnect();
            return new SQLException(e + " at " + Arrays.toString(e.getStackTrace()), CRASH);
        }
    }

    private long[][] run(String sql, Object[] parameters) throws SQLException {
        switch (sql) {
            case BEGIN -> {
                inTransaction = true;
                connection.setTransactionIsolation((Integer) parameters[0]);
                connection.setAutoCommit(false);
            }
            case COMMIT -> {
                connection.commit();
                leaveTransaction();
            }
            case ROLLBACK -> leaveTransaction();
            default -> {
                return execute(sql, parameters);
            }
        }
        return new long[0][];
    }

    private long[][] execute(String sql, Object[] parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            return statement.execute()
                    ? numbers(statement.getResultSet())
                    : new long[][] {{statement.getUpdateCount()}};
        }
    }

    static long[][] numbers(ResultSet result) throws SQLException {
        List<long[]> rows = new ArrayList<>();
        while (result.next()) {
            long[] row = new long[result.getMetaData().getColumnCount()];
            for (int i = 0; i < row.length; i++) {
                row[i] = result.getLong(i + 1);
            }
            rows.add(row);
        }
        return rows.toArray(long[][]::new);
    }

    private void connect() throws SQLException {
        if (!inTransaction && (connection == null || connection.isClosed())) {
            disconnect();
            Connection opened = DriverManager.getConnection(url);
            usualIsolation = opened.getTransactionIsolation();
            connection = opened;
        }
    }

    private void leaveTransaction() {
        if (inTransaction) {
            inTransaction = false;
            try {
                connection.rollback();
                connection.setAutoCommit(true);
                connection.setTransactionIsolation(usualIsolation);
            } catch (SQLException broken) {
                disconnect();
            }
        }
    }

    private void disconnect() {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException ignored) {
            // It is not used again either way.
        }
        connection = null;
        inTransaction = false;
    }
}
