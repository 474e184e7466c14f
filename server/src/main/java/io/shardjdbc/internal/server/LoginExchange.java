package io.shardjdbc.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.server.config.ServedSchema;
import io.shardjdbc.internal.server.config.ServedUser;
import io.shardjdbc.internal.server.protocol.Capabilities;
import io.shardjdbc.internal.server.protocol.Handshake;
import io.shardjdbc.internal.server.protocol.MalformedPacketException;
import io.shardjdbc.internal.server.protocol.Packet;
import io.shardjdbc.internal.server.protocol.PasswordPlugin;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.server.session.ClientSession;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The conversation in which a client proves who it is: at the start, and when it changes its user. */
final class LoginExchange {
    private static final Logger LOG = LoggerFactory.getLogger(LoginExchange.class);

    private final ClientConnection client;
    private final ShardServer server;
    private final Capabilities offered;
    private final InetAddress address;
    private byte[] challenge = Handshake.newChallenge();
    private Handshake.@Nullable Claim claim;

    /** The plugin whose proof the client has been asked for. */
    private @Nullable PasswordPlugin awaited;

    private @Nullable Future<?> timer;

    LoginExchange(ClientConnection client) {
        this.client = client;
        this.server = client.server;
        this.offered = Capabilities.offered(server.isMariaDb());
        this.address = Objects.requireNonNullElse(client.socket.remoteAddress(), new InetSocketAddress(0))
                .getAddress();
    }

    void greet() throws IOException {
        startTimer();
        Handshake.greet(client.out, server.version(), client.id(), offered, challenge);
        client.out.flush();
    }

    private void startTimer() {
        timer = client.socket
                .eventLoop()
                .schedule(client::close, server.options.loginTimeout().toNanos(), TimeUnit.NANOSECONDS);
    }

    void stopTimer() {
        if (timer != null) {
            timer.cancel(false);
            timer = null;
        }
    }

    void receive(Packet packet) throws IOException {
        PasswordPlugin plugin = awaited;
        awaited = null;
        try {
            if (claim == null) {
                consider(Handshake.readResponse(packet, offered), false);
            } else if (plugin != null) {
                judge(claim, plugin, packet.rest());
            } else {
                throw new MalformedPacketException("The login has not been answered yet");
            }
        } catch (SQLException e) {
            client.fail(e);
        }
    }

    void changeUser(Packet packet) throws IOException {
        startTimer();
        try {
            Handshake.Claim next = Handshake.readChangeOfUser(packet, Objects.requireNonNull(claim));
            // Clients differ in which challenge they remember, so those that can take a new one get it.
            consider(next, next.capabilities().has(Capabilities.PLUGIN_AUTH));
        } catch (SQLException e) {
            client.fail(e);
        }
    }

    private void consider(Handshake.Claim given, boolean anew) throws IOException, SQLException {
        claim = given;
        if (server.options.requiresTls() && !client.socket.isEncrypted()) {
            throw ServerError.TLS_REQUIRED.of("This server takes only connections that use TLS");
        }
        PasswordPlugin plugin = given.plugin().equals(PasswordPlugin.CACHING_SHA2_PASSWORD.protocolName())
                ? PasswordPlugin.CACHING_SHA2_PASSWORD
                : PasswordPlugin.MYSQL_NATIVE_PASSWORD;
        // A client whose plugin is not the greeting's may send no proof until it is asked.
        boolean hasProof = given.plugin().equals(plugin.protocolName())
                && (plugin == PasswordPlugin.MYSQL_NATIVE_PASSWORD || given.proof().length > 1);
        if (hasProof && !anew) {
            judge(given, plugin, given.proof());
            return;
        }
        challenge = Handshake.newChallenge();
        awaited = plugin;
        Handshake.switchTo(client.out, plugin, challenge);
        client.out.flush();
    }

    @SuppressWarnings(
            "FutureReturnValueIgnored") // On a connection that has been closed meanwhile, the task does nothing.
    private void judge(Handshake.Claim given, PasswordPlugin plugin, byte[] proof) throws IOException {
        ServedUser user = server.config.user(given.user());
        boolean proven = user != null && (server.config.everybody() != null || knows(user, given, plugin, proof));
        ServedUser accepted = proven && user != null && user.addresses().test(address) ? user : null;
        Duration delay = server.throttle.attempt(
                address, user == null ? "" : user.name(), accepted != null, server.options.loginTimeout());
        Inbox.Task answer = () -> answer(given, plugin, proof.length > 1, accepted);
        if (delay.isZero()) {
            answer.run();
        } else {
            client.socket
                    .eventLoop()
                    .schedule(() -> client.inbox.add(answer, null), delay.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    private boolean knows(ServedUser user, Handshake.Claim given, PasswordPlugin plugin, byte[] proof) {
        return plugin.accepts(proof, user.password().getBytes(UTF_8), challenge)
                || (given.charset()
                                .decode(given.charset().encode(user.password()))
                                .equals(user.password())
                        && plugin.accepts(proof, given.charset().encode(user.password()), challenge));
    }

    private void answer(Handshake.Claim given, PasswordPlugin plugin, boolean hasPassword, @Nullable ServedUser user)
            throws IOException {
        if (!client.socket.isActive()) {
            return;
        }
        String host = address.getHostAddress();
        try {
            if (user == null) {
                // An unknown name is not logged, since it may be a password typed in the wrong place.
                LOG.info(
                        "Denied a login from {} as {}",
                        host,
                        Objects.toString(server.config.user(given.user()), "an unknown user"));
                throw ServerError.LOGIN_DENIED.of("Access denied for user '%s'@'%s' (using password: %s)"
                        .formatted(given.user(), host, hasPassword ? "YES" : "NO"));
            }
            ServedSchema database = given.database().isEmpty() ? user.firstSchema() : user.schema(given.database());
            client.chargeTo(user.name());
            stopTimer();
            ClientSession.Peer peer = new ClientSession.Peer(
                    client.id(), host, given.capabilities(), server.options.maxPacket(), server.limits);
            ClientCommands commands =
                    new ClientCommands(client, this, new ClientSession(peer, user, database, given.charset()));
            client.loggedIn(commands);
            if (hasPassword) {
                Handshake.confirm(client.out, plugin, given);
            }
            commands.welcome();
        } catch (SQLException e) {
            client.fail(e);
        }
    }
}
