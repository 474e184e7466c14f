package io.shardjdbc.internal.server;

import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.ResultColumn;
import io.shardjdbc.internal.server.config.ServedUser;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.server.session.ClientSession;
import io.shardjdbc.internal.server.session.ClientStatements;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The connections of a server. A user sees and ends only its own. Thread-safe. */
final class Clients implements ClientStatements.ProcessList {
    private static final int SHORT_TEXT = 100;

    private static final Columns COLUMNS = Columns.of(
            ResultColumn.of("Id", Types.BIGINT),
            ResultColumn.of("User", Types.VARCHAR),
            ResultColumn.of("Host", Types.VARCHAR),
            ResultColumn.of("db", Types.VARCHAR),
            ResultColumn.of("Command", Types.VARCHAR),
            ResultColumn.of("Time", Types.INTEGER),
            ResultColumn.of("State", Types.VARCHAR),
            ResultColumn.of("Info", Types.VARCHAR));

    private final Map<Integer, ClientConnection> byId = new TreeMap<>();
    private int lastId;

    /** Returns its id, or 0 if there is no room. */
    synchronized int add(ClientConnection client, int most) {
        if (byId.size() >= most) {
            return 0;
        }
        do {
            lastId = lastId % Integer.MAX_VALUE + 1;
        } while (byId.putIfAbsent(lastId, client) != null);
        return lastId;
    }

    synchronized void remove(int id) {
        byId.remove(id);
        notifyAll();
    }

    synchronized List<ClientConnection> all() {
        return List.copyOf(byId.values());
    }

    /** Does something to each, and waits a while for all to be gone. */
    void end(Consumer<ClientConnection> action, Duration patience) {
        all().forEach(action);
        long deadline = System.nanoTime() + patience.toNanos();
        synchronized (this) {
            try {
                for (long left = patience.toNanos(); left > 0 && !byId.isEmpty(); left = deadline - System.nanoTime()) {
                    TimeUnit.NANOSECONDS.timedWait(this, left);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public Outcome show(ServedUser asker, boolean fullTexts) throws SQLException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (ClientConnection client : all()) {
            ClientCommands commands = client.commands();
            if (commands != null && commands.session().user().name().equals(asker.name())) {
                ClientSession session = commands.session();
                String text = commands.runningText();
                rows.add(new @Nullable Object[] {
                    (long) session.id(),
                    asker.name(),
                    session.peer().host(),
                    session.databaseName(),
                    text == null ? "Sleep" : "Query",
                    commands.secondsInState(),
                    text == null ? "" : "executing",
                    text == null || fullTexts ? text : text.substring(0, Math.min(text.length(), SHORT_TEXT))
                });
            }
        }
        return Outcome.of(Cursor.of(COLUMNS, rows));
    }

    @Override
    public void kill(ServedUser asker, long id, boolean onlyStatement) throws SQLException {
        ClientConnection client;
        synchronized (this) {
            client = id == (int) id ? byId.get((int) id) : null;
        }
        ClientCommands commands = client == null ? null : client.commands();
        if (client == null || commands == null) {
            throw ServerError.UNKNOWN_THREAD.of("Unknown thread id: " + id);
        } else if (!commands.session().user().name().equals(asker.name())) {
            throw ServerError.NOT_OWNER.of("You are not owner of thread " + id);
        } else if (onlyStatement) {
            commands.session().cancel();
        } else {
            client.close();
        }
    }
}
