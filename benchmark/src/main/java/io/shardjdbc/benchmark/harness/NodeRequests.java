package io.shardjdbc.benchmark.harness;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.TcpProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Counts the round trips to each of a fixture's nodes, on the wire, so that commits and the driver's background work
 * count too. It is a second way to the same nodes, through proxies, and the timed contenders do not pay for those.
 */
public final class NodeRequests implements AutoCloseable {
    private final List<TcpProxy> proxies = new ArrayList<>();
    private final List<String> nodeUrls = new ArrayList<>();
    private final String url;

    public NodeRequests(Fixture db, int nodes) throws IOException {
        String yaml = Files.readString(db.config());
        for (int node = 0; node < nodes; node++) {
            Database database = db.database(node);
            TcpProxy proxy = TcpProxy.to(database.server().port());
            proxies.add(proxy);
            nodeUrls.add(db.nodeUrl(node)
                    .replace(database.url(), new Server(db.engine(), proxy.port()).url(database.name())));
            yaml = yaml.replace(db.nodeUrl(node), nodeUrls.get(node));
        }
        url = Fixture.url(Files.writeString(db.config().resolveSibling("counted.yaml"), yaml));
    }

    /** A counted connection through the driver, for the caller to close. */
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url);
    }

    /** For counting another contender. */
    public List<String> nodeUrls() {
        return List.copyOf(nodeUrls);
    }

    /**
     * Each node's requests per operation. As many operations go first uncounted, to open connections and fill caches,
     * so the numbers up to twice {@code operations} are used.
     */
    public List<Figure> count(Contender contender, int operations) throws Exception {
        double[] requests = perOperation(proxies, contender.work(), operations);
        return IntStream.range(0, requests.length)
                .mapToObj(node -> Figure.single(contender.name() + " to db" + node, requests[node], "requests"))
                .toList();
    }

    /** As {@link #count}, for any proxies. */
    public static double[] perOperation(List<TcpProxy> proxies, Work work, int operations) throws Exception {
        run(work, 0, operations);
        long[] before = proxies.stream().mapToLong(TcpProxy::roundTrips).toArray();
        run(work, operations, operations);
        return IntStream.range(0, before.length)
                .mapToDouble(i -> (double) (proxies.get(i).roundTrips() - before[i]) / operations)
                .toArray();
    }

    private static void run(Work work, int first, int operations) throws Exception {
        for (int number = first; number < first + operations; number++) {
            work.prepare(number);
            work.run(number);
            work.finish(number);
        }
    }

    @Override
    public void close() {
        ShardDriver.shutdown(url);
        proxies.forEach(TcpProxy::close);
    }
}
