package io.shardjdbc.internal.config;

import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A read-only copy of a node. Its login is already that of the node unless it has its own.
 *
 * @param url empty when the application supplied a {@code dataSource}
 * @param user null for the user given to {@code getConnection}, and likewise {@code password}
 */
public record ReplicaConfig(
        String url,
        @Nullable String user,
        @Nullable String password,
        @Nullable DataSource dataSource) {
    @Override
    public String toString() {
        return Secrets.hide(url);
    }
}
