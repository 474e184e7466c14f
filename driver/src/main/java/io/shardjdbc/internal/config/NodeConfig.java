package io.shardjdbc.internal.config;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One real database.
 *
 * @param url empty when the application supplied a {@code dataSource}
 * @param standbys the other hosts, any of which may be made the primary in place of {@code url}
 * @param user null for the user given to {@code getConnection}, and likewise {@code password}
 * @param pool HikariCP properties by name
 * @param maxReplicaLag how far behind a replica may be and still serve reads; null for the default
 */
public record NodeConfig(
        String name,
        String url,
        @Nullable String user,
        @Nullable String password,
        List<ReplicaConfig> standbys,
        List<ReplicaConfig> replicas,
        Map<String, String> pool,
        @Nullable DataSource dataSource,
        @Nullable Budget budget,
        @Nullable Duration maxReplicaLag) {

    /** The nodes that name one {@code server} together hold at most this many connections to it, and to each replica. */
    public record Budget(String server, int connections) {}

    public NodeConfig {
        standbys = List.copyOf(standbys);
        replicas = List.copyOf(replicas);
        pool = Map.copyOf(pool);
    }

    /** The servers that may be its primary, in the order given. */
    public List<ReplicaConfig> hosts() {
        return Stream.concat(Stream.of(new ReplicaConfig(url, user, password, dataSource)), standbys.stream())
                .toList();
    }

    /** The same node with each URL changed, and with other limits. */
    public NodeConfig adapted(
            UnaryOperator<String> change, Map<String, String> otherPool, @Nullable Budget otherBudget) {
        UnaryOperator<List<ReplicaConfig>> changeAll = servers -> servers.stream()
                .map(server -> new ReplicaConfig(change.apply(server.url()), server.user(), server.password(), null))
                .toList();
        return new NodeConfig(
                name,
                change.apply(url),
                user,
                password,
                changeAll.apply(standbys),
                changeAll.apply(replicas),
                otherPool,
                null,
                otherBudget,
                maxReplicaLag);
    }

    @Override
    public String toString() {
        return name + " (" + Secrets.hide(url) + ")";
    }
}
