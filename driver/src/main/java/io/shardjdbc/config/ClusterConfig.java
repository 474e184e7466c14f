package io.shardjdbc.config;

import io.shardjdbc.internal.config.Configuration;

/** A checked configuration from {@link ClusterBuilder#build()}, for a data source's constructor. */
public final class ClusterConfig {
    private final Configuration configuration;

    /** For the driver's own use; applications call {@link ClusterBuilder#build()}. */
    public ClusterConfig(Configuration configuration) {
        this.configuration = configuration;
    }

    /** For the driver's own use; what it returns may change in any release. */
    public Configuration configuration() {
        return configuration;
    }
}
