package io.shardjdbc.internal.server;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.server.config.ServedSchema;
import io.shardjdbc.internal.server.config.ServerConfig;
import io.shardjdbc.internal.server.protocol.ClientSocket;
import io.shardjdbc.internal.server.protocol.PacketDecoder;
import io.shardjdbc.internal.server.protocol.TlsSwitch;
import io.shardjdbc.internal.server.session.SharedLimits;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Listens for MySQL's clients. A few event loops read from all of them; a command runs on a worker, since the driver
 * blocks. So an idle client has a socket and a session, but no thread and no connection to a node.
 */
public final class ShardServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ShardServer.class);

    /** At a stop, how long a client may go on with a transaction, and then how long with a statement. */
    private static final Duration FOR_TRANSACTIONS = Duration.ofSeconds(5);

    private static final Duration FOR_STATEMENTS = Duration.ofSeconds(60);
    private static final Duration FOR_ROLLBACKS = Duration.ofSeconds(10);

    /** A host that has vanished is noticed after this long in silence, and nine probes. */
    private static final int KEEPALIVE_SECONDS = 30;

    private static final int PROBE_SECONDS = 5;

    final ServerConfig config;
    final ServerOptions options;
    final SharedLimits limits;
    final Clients clients = new Clients();
    final AtomicLong faults = new AtomicLong();
    final AtomicInteger loans = new AtomicInteger();
    final LoginThrottle throttle = new LoginThrottle();
    final ExecutorService workers = Executors.newCachedThreadPool(new DefaultThreadFactory("shard-worker", true));

    private final EventLoopGroup loops = new MultiThreadIoEventLoopGroup(
            Math.max(1, Runtime.getRuntime().availableProcessors() / 4),
            new DefaultThreadFactory("shard-io", true),
            NioIoHandler.newFactory());

    private @Nullable Channel listener;

    private ShardServer(ServerConfig config, ServerOptions options) {
        this.config = config;
        this.options = options;
        this.limits = SharedLimits.of(
                options.maxConnections(), options.maxHeldBytes(), options.maxCursorBytes(), config.userCount());
    }

    /**
     * Returns once logins work.
     *
     * @param location a YAML file or a MyCat folder
     */
    public static ShardServer start(String location, ServerOptions options) throws SQLException, IOException {
        ShardServer server = new ShardServer(ServerConfig.open(location), options);
        try {
            server.listen(Certificates.of(options));
        } catch (IOException | RuntimeException e) {
            server.close();
            throw e;
        }
        server.config.warnings().forEach(LOG::warn);
        LOG.info(
                "Serving {} on {}:{}",
                server.config.schemas().stream().map(ServedSchema::name).toList(),
                options.address(),
                server.port());
        return server;
    }

    private void listen(SslContext tls) throws IOException {
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(ClientSocket.ClientListener.class)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE), KEEPALIVE_SECONDS)
                .childOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPINTERVAL), PROBE_SECONDS)
                .childHandler(new ChannelInitializer<ClientSocket>() {
                    @Override
                    protected void initChannel(ClientSocket socket) {
                        PacketDecoder decoder = new PacketDecoder(limits.memory());
                        socket.pipeline()
                                .addLast(
                                        new TlsSwitch(tls),
                                        decoder,
                                        new ClientConnection(ShardServer.this, socket, decoder));
                    }
                })
                .bind(new InetSocketAddress(InetAddress.getAllByName(options.address())[0], options.port()))
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(
                    "Cannot listen on " + options.address() + ":" + options.port() + ": "
                            + bound.cause().getMessage(),
                    bound.cause());
        }
        listener = bound.channel();
    }

    public int port() {
        return ((InetSocketAddress) Objects.requireNonNull(listener).localAddress()).getPort();
    }

    /** How many connections have been closed for a fault of the server's own. The log has each. */
    public long faults() {
        return faults.get();
    }

    /** Clients choose their dialect by it, so it is the nodes'. MariaDB 10 starts with 5.5.5 for the sake of old ones. */
    String version() {
        int number = config.schemas().get(0).syntax().version();
        String version = number / 10_000 + "." + number / 100 % 100 + "." + number % 100;
        return (number / 10_000 == 10 ? "5.5.5-" : "") + version + (isMariaDb() ? "-MariaDB" : "") + "-shard-jdbc";
    }

    boolean isMariaDb() {
        return config.schemas().get(0).syntax().dialect() == Dialect.MARIADB;
    }

    /** Takes no more clients, lets those that it has finish what they are doing, and rolls back what is left. */
    @Override
    public void close() {
        if (listener != null) {
            listener.close().syncUninterruptibly();
        }
        clients.end(client -> client.closeWhenIdle(true), FOR_TRANSACTIONS);
        clients.end(client -> client.closeWhenIdle(false), FOR_STATEMENTS);
        clients.end(ClientConnection::close, FOR_ROLLBACKS);
        loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
        workers.shutdown();
        config.close();
    }
}
