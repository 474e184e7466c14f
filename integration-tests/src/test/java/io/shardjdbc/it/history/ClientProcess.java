package io.shardjdbc.it.history;

import io.shardjdbc.cli.Main;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.TcpProxy;
import io.shardjdbc.testkit.TemporaryFolder;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** An application: a JVM with its own link to each node. It keeps its first configuration through every reshard. */
final class ClientProcess implements AutoCloseable {
    /** The command line's jar of another build, to be tried in place of this one. */
    private static final String OTHER_BUILD = System.getProperty("history.jar", "");

    private final TemporaryFolder folder = TemporaryFolder.create("history");
    private final List<TcpProxy> links = new ArrayList<>();
    private final StringBuilder nodesYaml = new StringBuilder("nodes:\n");
    private final List<ChildJvm> jvms = new ArrayList<>();
    private final Supplier<BankLayout> newest;
    private final List<String> jvmOptions;
    private int configurations;
    private ChildJvm relay;
    private int port;

    ClientProcess(Fixture db, Supplier<BankLayout> newest) throws SQLException {
        this.newest = newest;
        for (int node = 0; node < BankLayout.NODES; node++) {
            Server server = db.database(node).server();
            links.add(TcpProxy.to(server.port()));
            String url = new Server(db.engine(), link(node).port())
                    .url(db.database(node).name());
            nodesYaml.append("  db%d: {url: \"%s\", user: %s, password: %s}\n"
                    .formatted(node, url, Server.USER, Server.PASSWORD));
        }
        Class<?> nodeDriver = DriverManager.getDriver(db.nodeUrl(0)).getClass();
        String classPath = OTHER_BUILD.isEmpty()
                ? System.getProperty("java.class.path")
                : String.join(File.pathSeparator, OTHER_BUILD, home(SqlRelay.class), home(nodeDriver));
        jvmOptions = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m", "-cp", classPath);
        startIfKilled();
    }

    TcpProxy link(int node) {
        return links.get(node);
    }

    BankLayout layout() {
        return newest.get();
    }

    synchronized Socket openSocket() throws IOException {
        if (relay == null) {
            throw new IOException("The process is not running");
        }
        if (port == 0) {
            port = Integer.parseInt(relay.awaitLine(SqlRelay.LISTENING).substring(SqlRelay.LISTENING.length()));
        }
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        return socket;
    }

    /** Runs a command beside the application, over its links. It is frozen and killed with it. */
    synchronized ChildJvm reshard(String from, String to) {
        // A loaded machine needs the longer wait, which 0.1.0 has no option for.
        return OTHER_BUILD.isEmpty()
                ? launch(Main.class, "reshard", "--config", from, "--to", to, "--max-wait=4")
                : launch(Main.class, "reshard", "--config", from, "--to", to);
    }

    synchronized Path configuration(BankLayout bank) {
        return folder.write("shard-" + configurations++ + ".yaml", nodesYaml + bank.yaml());
    }

    synchronized void startIfKilled() {
        if (relay == null) {
            relay = launch(SqlRelay.class, Fixture.url(configuration(BankLayout.LAYOUTS.get(0))));
            port = 0;
        }
    }

    synchronized void freeze() {
        jvms.forEach(ChildJvm::freeze);
    }

    synchronized void thaw() {
        jvms.forEach(ChildJvm::thaw);
    }

    synchronized void kill() {
        jvms.forEach(ChildJvm::kill);
        jvms.clear();
        relay = null;
    }

    @Override
    public void close() {
        kill();
        links.forEach(TcpProxy::close);
        folder.close();
    }

    private ChildJvm launch(Class<?> main, String... arguments) {
        List<String> line = new ArrayList<>(jvmOptions);
        line.add(main.getName());
        line.addAll(List.of(arguments));
        ChildJvm jvm = ChildJvm.java(line);
        jvms.add(jvm);
        return jvm;
    }

    private static String home(Class<?> type) {
        return Path.of(URI.create(
                        type.getProtectionDomain().getCodeSource().getLocation().toString()))
                .toString();
    }
}
