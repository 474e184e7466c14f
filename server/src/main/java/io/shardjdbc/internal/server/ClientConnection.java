package io.shardjdbc.internal.server;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.TooLongFrameException;
import io.shardjdbc.internal.server.protocol.Allowance;
import io.shardjdbc.internal.server.protocol.Capabilities;
import io.shardjdbc.internal.server.protocol.ClientSocket;
import io.shardjdbc.internal.server.protocol.MalformedPacketException;
import io.shardjdbc.internal.server.protocol.Outbox;
import io.shardjdbc.internal.server.protocol.Packet;
import io.shardjdbc.internal.server.protocol.PacketDecoder;
import io.shardjdbc.internal.server.protocol.PacketWriter;
import io.shardjdbc.internal.server.protocol.Replies;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.server.session.ClientSession;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's socket, from the greeting to the rollback after it has gone. The event loop only fills the {@link Inbox};
 * all else happens in its tasks, one at a time. Whatever a task throws ends this connection and no other.
 */
final class ClientConnection extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

    /** A client is busy if it is read this often within this time. */
    private static final int BUSY_READS = 32;

    private static final long BUSY_NANOS = TimeUnit.MILLISECONDS.toNanos(160);

    final ShardServer server;
    final ClientSocket socket;
    final PacketWriter out;
    final Inbox inbox;

    private final PacketDecoder decoder;
    private final Outbox outbox;
    private final Allowance.Portion replySpace;
    private final Allowance.Portion seat;
    private volatile int id;
    private volatile @Nullable ClientCommands commands;
    private @Nullable LoginExchange login;
    private boolean closesWhenIdle;
    private int reads;
    private long countedSince = System.nanoTime();

    ClientConnection(ShardServer server, ClientSocket socket, PacketDecoder decoder) {
        this.server = server;
        this.socket = socket;
        this.decoder = decoder;
        this.seat = server.limits.logins().newPortion();
        this.replySpace = server.limits.replySpace().newPortion();
        this.outbox = new Outbox(socket, replySpace);
        this.out = new PacketWriter(outbox);
        this.inbox = new Inbox(socket, server.workers, this::run);
    }

    int id() {
        return id;
    }

    /** Null until the client has logged in. */
    @Nullable
    ClientCommands commands() {
        return commands;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        id = server.clients.add(this, server.options.maxConnections());
        inbox.add(this::greet, null);
    }

    private void greet() throws IOException {
        if (id == 0) {
            fail(ServerError.TOO_MANY_CONNECTIONS.of("Too many connections"));
        } else {
            login = new LoginExchange(this);
            login.greet();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        Packet packet = (Packet) message;
        inbox.add(() -> receive(packet), packet);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (++reads < BUSY_READS) {
            return;
        }
        long now = System.nanoTime();
        if (now - countedSince < BUSY_NANOS
                && commands != null
                && !socket.isEncrypted()
                && decoder.isBetweenPackets()) {
            SocketLoan.begin(this);
        }
        reads = 0;
        countedSince = now;
    }

    void receive(Packet packet) throws IOException {
        ClientCommands current = commands;
        if (!socket.isActive()) {
            return;
        }
        out.answer(packet);
        if (login != null) {
            login.receive(packet);
        } else if (current != null) {
            current.receive(packet);
            closeIfStopping();
        }
    }

    /** From now on, what the client holds counts against this user. */
    void chargeTo(String user) throws SQLException {
        seat.release();
        seat.passTo(user);
        if (!seat.resize(1)) {
            throw ServerError.TOO_MANY_FOR_USER.of("User " + user
                    + " has its whole share of the server's connections. Close some, or raise --max-connections.");
        }
        replySpace.passTo(user);
        decoder.allow(user, server.options.maxPacket());
    }

    void loggedIn(ClientCommands started) {
        commands = started;
        login = null;
    }

    /** The old session ends first, whatever becomes of the login. */
    void changeUser(Packet request, LoginExchange previous) throws IOException {
        endSession();
        login = previous;
        previous.changeUser(request);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof TooLongFrameException) {
            inbox.add(
                    () -> {
                        out.answerUnread();
                        fail(ServerError.PACKET_TOO_LARGE.of(String.valueOf(cause.getMessage())));
                    },
                    null);
        } else {
            LOG.debug("Connection {} is broken", id, cause);
            close();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        ClientCommands current = commands;
        if (current != null && inbox.isWorking() && current.runningText() != null) {
            server.workers.execute(() -> cancel(current.session()));
        }
        inbox.add(this::release, null);
    }

    private void cancel(ClientSession session) {
        try {
            session.cancel();
        } catch (SQLException e) {
            LOG.debug("Cannot stop the statement of connection {}", id, e);
        }
    }

    private void release() throws IOException {
        try (outbox) {
            if (login != null) {
                login.stopTimer();
            }
            endSession();
        } finally {
            seat.release();
            server.clients.remove(id);
        }
    }

    private void endSession() {
        ClientCommands ended = commands;
        commands = null;
        if (ended != null) {
            ended.close();
        }
    }

    private void run(Inbox.Task task) {
        try {
            try {
                task.run();
            } catch (MalformedPacketException e) {
                fail(ServerError.MALFORMED_PACKET.of("Malformed communication packet: " + e.getMessage()));
            }
        } catch (IOException e) {
            LOG.debug("Connection {} is broken", id, e);
            close();
        } catch (RuntimeException | Error e) {
            server.faults.incrementAndGet();
            LOG.error("Connection {} is closed after a fault", id, e);
            close();
        }
    }

    /** Says why, and closes. */
    void fail(SQLException reason) throws IOException {
        new Replies(out, new Capabilities(0)).error(reason);
        out.flush();
        close();
    }

    /**
     * Takes effect between commands.
     *
     * @param afterTransaction whether an open transaction may go on until it ends
     */
    void closeWhenIdle(boolean afterTransaction) {
        inbox.add(
                () -> {
                    closesWhenIdle = true;
                    if (afterTransaction) {
                        closeIfStopping();
                    } else {
                        close();
                    }
                },
                null);
    }

    private void closeIfStopping() {
        ClientCommands current = commands;
        if (closesWhenIdle && (current == null || !current.session().inTransaction())) {
            close();
        }
    }

    /** Any thread may call it. A running statement is cancelled. */
    @SuppressWarnings("FutureReturnValueIgnored") // channelInactive does the rest.
    void close() {
        socket.close();
    }
}
