package io.shardjdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What users may name is a promise to them, so adding to it or taking from it must be a decision. */
class PublicTypesTest {
    private static final Pattern PUBLIC = Pattern.compile("(?m)^public ");
    private static final Pattern DOCUMENTED = Pattern.compile("\\*/\\n(@.*\\n)*public ");

    @Test
    void onlyTheseArePublicOutsideInternal() throws IOException {
        assertThat(publicSources().keySet())
                .containsExactly(
                        "AbstractShardDataSource",
                        "ShardConnection",
                        "ShardDataSource",
                        "ShardDataSourceFactory",
                        "ShardDriver",
                        "ShardXADataSource",
                        "config.ClusterBuilder",
                        "config.ClusterConfig",
                        "integration.ShardMetrics",
                        "retry.NamedLock",
                        "rules.Rule",
                        "rules.ShardSet",
                        "rules.TextFold",
                        "spi.CachePlugin",
                        "spi.Counter",
                        "spi.Ledger",
                        "spi.RedisAddress",
                        "spi.ResultStore",
                        "spi.Stores",
                        "spi.ValueKey",
                        "spi.ValueStore");
    }

    @Test
    void eachHasJavadoc() throws IOException {
        assertThat(publicSources())
                .allSatisfy((name, source) ->
                        assertThat(DOCUMENTED.matcher(source).find()).as(name).isTrue());
    }

    /** By name below {@code io.shardjdbc}, in the modules that an application depends on. */
    private static Map<String, String> publicSources() throws IOException {
        Map<String, String> sources = new TreeMap<>();
        for (String module : new String[] {"rules", "driver", "cache-plugin"}) {
            Path root = Path.of("..", module, "src/main/java/io/shardjdbc");
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    String name = root.relativize(file)
                            .toString()
                            .replaceAll("[/\\\\]", ".")
                            .replace(".java", "");
                    String source = Files.readString(file);
                    if (!name.startsWith("internal.") && PUBLIC.matcher(source).find()) {
                        sources.put(name, source);
                    }
                }
            }
        }
        return sources;
    }
}
