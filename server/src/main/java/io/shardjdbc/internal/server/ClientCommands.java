package io.shardjdbc.internal.server;

import io.shardjdbc.internal.server.protocol.Capabilities;
import io.shardjdbc.internal.server.protocol.ClientCharset;
import io.shardjdbc.internal.server.protocol.MalformedPacketException;
import io.shardjdbc.internal.server.protocol.Packet;
import io.shardjdbc.internal.server.protocol.Replies;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.server.session.ClientSession;
import io.shardjdbc.internal.server.session.ClientStatements;
import io.shardjdbc.internal.server.session.PreparedQueries;
import io.shardjdbc.internal.server.session.ResultSender;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Answers the commands of a client that has logged in. One thread at a time; any may ask what it is doing. */
final class ClientCommands implements AutoCloseable {
    private static final int QUIT = 1;
    private static final int INIT_DB = 2;
    private static final int QUERY = 3;
    private static final int FIELD_LIST = 4;
    private static final int STATISTICS = 9;
    private static final int PROCESS_KILL = 12;
    private static final int PING = 14;
    private static final int CHANGE_USER = 17;
    private static final int STMT_PREPARE = 22;
    private static final int STMT_EXECUTE = 23;
    private static final int STMT_SEND_LONG_DATA = 24;
    private static final int STMT_CLOSE = 25;
    private static final int STMT_RESET = 26;
    private static final int SET_OPTION = 27;
    private static final int STMT_FETCH = 28;
    private static final int RESET_CONNECTION = 31;

    private final ClientConnection client;
    private final LoginExchange login;
    private final ClientSession session;
    private final ClientCharset initialCharset;
    private final Replies replies;
    private final ClientStatements statements;
    private final ResultSender sender;
    private final PreparedQueries prepared;
    private boolean severalStatements;
    private volatile @Nullable String runningText;
    private volatile long stateSince = System.nanoTime();

    ClientCommands(ClientConnection client, LoginExchange login, ClientSession session) {
        this.client = client;
        this.login = login;
        this.session = session;
        this.initialCharset = session.charset();
        this.replies = new Replies(client.out, session.peer().capabilities());
        this.statements = new ClientStatements(session, client.server.clients, this::requestFile);
        this.sender = new ResultSender(session, replies);
        this.prepared = new PreparedQueries(statements, sender, replies);
        this.severalStatements = session.peer().capabilities().has(Capabilities.MULTI_STATEMENTS);
    }

    ClientSession session() {
        return session;
    }

    /** Null between statements. */
    @Nullable
    String runningText() {
        return runningText;
    }

    int secondsInState() {
        return (int) TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - stateSince);
    }

    private void announce(@Nullable String text) {
        runningText = text;
        stateSince = System.nanoTime();
    }

    void welcome() throws IOException {
        ok();
        client.out.flush();
    }

    void receive(Packet packet) throws IOException {
        if (!packet.startsCommand()) {
            throw new MalformedPacketException("The packets are out of order");
        }
        session.beginCommand();
        replies.encodeIn(session.resultsCharset());
        boolean isLost = false;
        try {
            run(packet.int1(), packet);
        } catch (SQLException e) {
            replies.error(session.failed(e));
            // Its locks and temporary tables are gone, and a client learns that from a closed connection.
            isLost = "08003".equals(e.getSQLState());
        } finally {
            session.endCommand();
            announce(null);
        }
        client.out.flush();
        if (isLost) {
            client.close();
        }
    }

    private void run(int command, Packet packet) throws SQLException, IOException {
        switch (command) {
            case QUERY -> query(text(packet));
            case STMT_PREPARE -> prepared.prepare(text(packet));
            case STMT_EXECUTE -> prepared.execute(packet, this::announce);
            case STMT_FETCH -> prepared.fetch(packet);
            case STMT_SEND_LONG_DATA -> prepared.addPiece(packet);
            case STMT_CLOSE -> prepared.close(packet);
            case FIELD_LIST ->
                sender.sendFields(statements.run("SELECT * FROM "
                        + session.syntax().quote(session.charset().decode(packet.terminated())) + " LIMIT 0"));
            case STATISTICS ->
                replies.text("Uptime: %d  Threads: %d"
                        .formatted(
                                TimeUnit.MILLISECONDS.toSeconds(
                                        ManagementFactory.getRuntimeMXBean().getUptime()),
                                client.server.clients.all().size()));
            case SET_OPTION -> {
                severalStatements = packet.integer(2) == 0;
                replies.end(session.status(), 0);
            }
            case CHANGE_USER -> client.changeUser(packet, login);
            case RESET_CONNECTION -> reset();
            case QUIT -> client.close();
            default -> acknowledge(command, packet);
        }
    }

    /** The commands whose answer is a bare OK. */
    private void acknowledge(int command, Packet packet) throws SQLException, IOException {
        switch (command) {
            case PING -> {}
            case INIT_DB -> session.use(session.charset().decode(packet.rest()));
            case STMT_RESET -> prepared.reset(packet);
            case PROCESS_KILL -> client.server.clients.kill(session.user(), packet.integer(4), false);
            default -> throw ServerError.UNKNOWN_COMMAND.of("Unknown command " + command);
        }
        ok();
    }

    private void ok() throws IOException {
        replies.ok(session.status());
    }

    private String text(Packet packet) throws MalformedPacketException {
        return session.charset().decode(packet.rest(), session.syntax().backslashEscapes());
    }

    private void query(String text) throws SQLException, IOException {
        announce(text);
        statements.runAll(text, severalStatements, (outcome, isLast) -> sender.send(outcome, false, isLast));
    }

    private void reset() throws SQLException, IOException {
        ClientCommands fresh = new ClientCommands(client, login, session.renewed(initialCharset));
        fresh.severalStatements = severalStatements;
        close();
        client.loggedIn(fresh);
        fresh.ok();
    }

    private InputStream requestFile(String name) throws IOException {
        replies.requestFile(session.charset().encode(name));
        return new ClientFile(client.inbox, client.out);
    }

    @Override
    public void close() {
        try (session) {
            prepared.close();
        }
    }
}
