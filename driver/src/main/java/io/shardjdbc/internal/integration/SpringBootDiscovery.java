package io.shardjdbc.internal.integration;

import io.shardjdbc.ShardDriver;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;

/**
 * Gives Spring Boot, whose list of URL prefixes is closed, the {@code driver-class-name} beside every {@code url} that
 * is ours. It wins over a configured one, which can only be the driver that the application used before.
 */
public final class SpringBootDiscovery implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    @Override
    public void initialize(ConfigurableApplicationContext context) {
        context.getEnvironment().getPropertySources().addFirst(new DriverClassNames(context.getEnvironment()));
    }

    /** Looks when asked, since tests and configuration servers supply the URL late. */
    private static final class DriverClassNames extends PropertySource<Object> {
        private static final String KEY = "driver-class-name";

        private final Environment environment;

        DriverClassNames(Environment environment) {
            super("shard-jdbc");
            this.environment = environment;
        }

        @Override
        public @Nullable Object getProperty(String name) {
            if (!name.endsWith("." + KEY)) {
                return null;
            }
            String prefix = name.substring(0, name.length() - KEY.length());
            boolean ours = Stream.of("url", "jdbc-url")
                    .anyMatch(key -> environment.getProperty(prefix + key, "").startsWith(ShardDriver.URL_PREFIX));
            return ours ? ShardDriver.class.getName() : null;
        }
    }
}
