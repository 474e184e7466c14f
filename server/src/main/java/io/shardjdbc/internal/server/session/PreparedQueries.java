package io.shardjdbc.internal.server.session;

import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.server.protocol.BinaryParameters;
import io.shardjdbc.internal.server.protocol.MalformedPacketException;
import io.shardjdbc.internal.server.protocol.Packet;
import io.shardjdbc.internal.server.protocol.Replies;
import io.shardjdbc.internal.server.protocol.ServerError;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The statements that one client has prepared by the binary protocol, with their cursors. */
public final class PreparedQueries implements AutoCloseable {
    private static final int MOST_STATEMENTS = 4096;

    /** Each may keep a few megabytes in the heap. */
    private static final int MOST_CURSORS = 16;

    private static final int WANTS_CURSOR = 1;

    /** MariaDB's drivers use it to execute a statement without waiting for its id. */
    private static final int LATEST = -1;

    private final ClientStatements statements;
    private final ClientSession session;
    private final ResultSender sender;
    private final Replies replies;
    private final Map<Integer, PreparedEntry> entries = new HashMap<>(0);
    private final Map<PreparedEntry, ResultSender.OpenRows> cursors = new HashMap<>(0);
    private int lastId;
    private long characters;
    private long bytesInPieces;

    private record PreparedEntry(PreparedQuery query, BinaryParameters parameters) {}

    public PreparedQueries(ClientStatements statements, ResultSender sender, Replies replies) {
        this.statements = statements;
        this.session = statements.session();
        this.sender = sender;
        this.replies = replies;
    }

    static void requireRoom(int count, long characters, ClientSession session) throws SQLException {
        if (count >= MOST_STATEMENTS || characters > session.peer().maxPacket()) {
            throw ServerError.TOO_MANY_STATEMENTS.of(
                    "A session may have %d prepared statements, of %d characters in all. Close some."
                            .formatted(MOST_STATEMENTS, session.peer().maxPacket()));
        }
    }

    public void prepare(String sql) throws SQLException, IOException {
        do {
            lastId = lastId % Integer.MAX_VALUE + 1;
        } while (entries.containsKey(lastId));
        PreparedQuery query = new PreparedQuery(statements, sql);
        requireRoom(entries.size(), characters + query.length(), session);
        session.holdings.take(query.bytes());
        entries.put(lastId, new PreparedEntry(query, new BinaryParameters(query.parameterCount())));
        characters += query.length();
        replies.prepared(lastId, query.parameterCount(), query.columns(), session.status());
    }

    private int id(Packet packet) throws MalformedPacketException {
        int id = (int) packet.integer(4);
        return id == LATEST ? lastId : id;
    }

    private PreparedEntry entry(Packet packet) throws SQLException, MalformedPacketException {
        int id = id(packet);
        PreparedEntry entry = entries.get(id);
        if (entry == null) {
            throw ServerError.UNKNOWN_STATEMENT.of("Unknown prepared statement handler (" + id + ")");
        }
        return entry;
    }

    /** Announces the text before it runs. */
    public void execute(Packet packet, Consumer<String> announce) throws SQLException, IOException {
        PreparedEntry entry = entry(packet);
        boolean wantsCursor = (packet.int1() & WANTS_CURSOR) != 0;
        packet.skip(4);
        List<@Nullable Object> values = entry.parameters.read(packet, session.charset);
        clear(entry);
        announce.accept(entry.query.sql());
        Outcome outcome = entry.query.execute(values, true);
        // Where there is no cursor, clients take the rows at once.
        if (wantsCursor && outcome.rows() != null && entry.query.isQuery() && cursors.size() < MOST_CURSORS) {
            cursors.put(entry, sender.openCursor(outcome));
        } else {
            sender.send(outcome, true, true);
        }
    }

    public void fetch(Packet packet) throws SQLException, IOException {
        PreparedEntry entry = entry(packet);
        ResultSender.OpenRows rows = cursors.get(entry);
        if (rows == null) {
            throw ServerError.NO_CURSOR.of("The statement has no open cursor");
        } else if (!sender.fetch(rows, packet.integer(4))) {
            clear(entry);
        }
    }

    /** The protocol has no answer to this, not even an error. */
    public void addPiece(Packet packet) throws MalformedPacketException {
        PreparedEntry entry = entries.get(id(packet));
        int index = (int) packet.integer(2);
        if (entry != null) {
            int bytes = entry.parameters.addPiece(index, packet.rest());
            bytesInPieces += bytes;
            if (bytesInPieces > session.peer().maxPacket()) {
                throw new MalformedPacketException("The parameters are larger than the limit of "
                        + session.peer().maxPacket() + " bytes");
            } else if (!session.holdings.tryTake(bytes)) {
                throw new MalformedPacketException("The server has no memory left for the parameters");
            }
        }
    }

    public void reset(Packet packet) throws SQLException, MalformedPacketException {
        clear(entry(packet));
    }

    public void close(Packet packet) throws MalformedPacketException {
        PreparedEntry entry = entries.remove(id(packet));
        if (entry != null) {
            characters -= entry.query.length();
            session.holdings.giveBack(entry.query.bytes());
            clear(entry);
        }
    }

    private void clear(PreparedEntry entry) {
        long bytes = entry.parameters.dropPieces();
        bytesInPieces -= bytes;
        session.holdings.giveBack(bytes);
        ResultSender.OpenRows rows = cursors.isEmpty() ? null : cursors.remove(entry);
        if (rows != null) {
            rows.close();
        }
    }

    @Override
    public void close() {
        cursors.values().forEach(ResultSender.OpenRows::close);
        cursors.clear();
    }
}
