package io.shardjdbc.config;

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
 */
public record NodeConfig(
        String name,
        String url,
        @Nullable String user,
        @Nullable String password,
        List<ReplicaConfig> replicas,
        Map<String, String> pool,
        @Nullable DataSource dataSource) {

    public NodeConfig {
        replicas = List.copyOf(replicas);
        pool = Map.copyOf(pool);
    }

    @Override
    public String toString() {
        return name + " (" + Secrets.hide(url) + ")";
    }
}
