package io.shardjdbc.internal.config;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One real database.
 *
 * @param url empty when the application supplied a {@code dataSource}
 * @param user null for the user given to {@code getConnection}, and likewise {@code password}
 * @param pool HikariCP properties by name
 * @param maxReplicaLag how far behind a replica may be and still serve reads; null for the default
 */
public record NodeConfig(
        String name,
        String url,
        @Nullable String user,
        @Nullable String password,
        List<ReplicaConfig> replicas,
        Map<String, String> pool,
        @Nullable DataSource dataSource,
        @Nullable Budget budget,
        @Nullable Duration maxReplicaLag) {

    /** The nodes that name one {@code server} together hold at most this many connections to it, and to each replica. */
    public record Budget(String server, int connections) {}

    public NodeConfig {
        replicas = List.copyOf(replicas);
        pool = Map.copyOf(pool);
    }

    @Override
    public String toString() {
        return name + " (" + Secrets.hide(url) + ")";
    }
}
