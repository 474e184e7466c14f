package io.shardjdbc.it.history;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** One JDBC connection in a child process, seen from the parent. Every value of the workload reads as a number. */
final class RelayConnection implements AutoCloseable {
    private static final String PROCESS_GONE = "killed";
    private static final Set<String> COMMIT_IN_DOUBT = Set.of("08007", PROCESS_GONE, SqlRelay.CRASH);

    /** The states of a connection that was lost, or that the server ended. */
    private static final String CONNECTION_LOST = "08...|57P0.|70100";

    private final ClientProcess process;
    private Socket socket;
    private ObjectOutputStream out;
    private ObjectInputStream in;
    private boolean inTransaction;
    private boolean inDoubt;

    RelayConnection(ClientProcess process) {
        this.process = process;
    }

    /** The rows, or one row with the update count. A failure ends the transaction. */
    List<List<Long>> run(String sql, Object... parameters) throws SQLException {
        try {
            return rows(exchange(sql, parameters));
        } catch (SQLException e) {
            String state = e.getSQLState();
            inDoubt = inTransaction
                    ? sql.equals(SqlRelay.COMMIT) && COMMIT_IN_DOUBT.contains(state)
                    : COMMIT_IN_DOUBT.contains(state) || state.matches(CONNECTION_LOST);
            inTransaction = false;
            throw e;
        }
    }

    void begin(int isolation) throws SQLException {
        inTransaction = true;
        run(SqlRelay.BEGIN, isolation);
    }

    void commit() throws SQLException {
        run(SqlRelay.COMMIT);
        inTransaction = false;
    }

    void rollback() throws SQLException {
        run(SqlRelay.ROLLBACK);
        inTransaction = false;
    }

    /** Whether the work that failed last may have taken effect all the same. */
    boolean failedInDoubt() {
        return inDoubt;
    }

    static List<List<Long>> rows(long[][] numbers) {
        return Arrays.stream(numbers)
                .map(row -> Arrays.stream(row).boxed().toList())
                .toList();
    }

    private long[][] exchange(String sql, Object[] parameters) throws SQLException {
        if (socket == null) {
            open();
        }
        try {
            out.writeUTF(sql);
            out.writeObject(parameters);
            out.reset();
            out.flush();
            if (in == null) {
                in = new ObjectInputStream(socket.getInputStream());
            }
            Object answer = in.readObject();
            if (answer instanceof SQLException failure) {
                throw failure;
            }
            return (long[][]) answer;
        } catch (IOException | ClassNotFoundException e) {
            close();
            throw new SQLException(e.toString(), PROCESS_GONE);
        }
    }

    private void open() throws SQLException {
        try {
            socket = process.openSocket();
            out = new ObjectOutputStream(new BufferedOutputStream(socket.getOutputStream()));
            in = null;
        } catch (IOException e) {
            close();
            throw new SQLException(e.toString(), "unsent");
        }
    }

    @Override
    public void close() {
        try {
            if (socket != null) {
                socket.close();
                socket = null;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
