package io.shardjdbc.internal.config;

import static io.shardjdbc.internal.config.Configs.SECRET;
import static io.shardjdbc.internal.config.Configs.assertInvalid;
import static io.shardjdbc.internal.config.Configs.sharded;
import static io.shardjdbc.internal.config.Configs.table;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.config.ClusterBuilder;
import io.shardjdbc.rules.Rule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class YamlTest {
    private static final String NODES = "nodes: {db0: {url: 'jdbc:h2:mem:a'}, db1: {url: 'jdbc:h2:mem:b'}}\n";

    @TempDir
    Path folder;

    /** Sends keys that start with a given prefix to shard 1. */
    public record ByPrefix(Map<String, String> properties) implements Rule {
        @Override
        public int shardCount() {
            return 2;
        }

        @Override
        public int shardOf(Object key) {
            return key.equals("far") ? 2 : key.toString().startsWith(properties.getOrDefault("prefix", "")) ? 1 : 0;
        }
    }

    @Test
    void everySettingIsRead() throws SQLException {
        Configuration config = ConfigLoader.fromYaml("""
                nodes:
                  db0: &first
                    url: jdbc:mariadb://db0.example/shop?password=hunter2
                    user: app
                    password: 0123
                    replicas: [jdbc:mariadb://db0-read.example/shop]
                    pool: {maximumPoolSize: 20}
                  db1: {<<: *first, url: "jdbc:mariadb://db1.example/shop", password: hunter2}
                default-node: db1
                read-from: replicas
                commit: per-node
                limits: {staged-rows: 2_000}
                once: {keep: 2w}
                redis: {url: "redis://:hunter2@127.0.0.1:6379", durability: relaxed}
                memcached: {servers: ["127.0.0.1:11211"]}
                tables:
                  item: {key: id, rule: {type: mod, count: 2}, name: "{table}", require-key: true, unique: per-shard, id-block: 1000}
                  country: {broadcast: true}
                  comment: {node: db0}
                  article:
                    key: user_id
                    rule: {type: mod, count: 100}
                    name: "{table}_{shard:02}"
                    offload: [body, summary]
                    cache: {ttl: 10m}
                    counters: [user_id]
                    soft-delete: {column: status, deleted: 9}
                    version: version
                    states: {column: state, transitions: {draft: [published], published: [archived]}}
                  feed: {key: created_at, rule: {type: date, begin: 2026-01-01, days: 1}, retain: 10d}
                """);
        assertThat(config.node("db0").replicas())
                .containsExactly(new ReplicaConfig("jdbc:mariadb://db0-read.example/shop", "app", "0123", null));
        assertThat(config.node("db1").pool()).isEqualTo(Map.of("maximumPoolSize", "20"));
        assertThat(config)
                .extracting(
                        Configuration::defaultNode,
                        Configuration::readFromReplicas,
                        Configuration::atomicCommit,
                        Configuration::stagedRows,
                        Configuration::onceKept)
                .containsExactly("db1", true, false, 2000L, Duration.ofDays(14));
        assertThat(Objects.requireNonNull(config.redis()).relaxedDurability()).isTrue();
        assertThat(table(config, "item"))
                .extracting(TableConfig::requireKey, TableConfig::globalUnique, TableConfig::idBlock)
                .containsExactly(true, false, 1000);
        assertThat(table(config, "country").placement()).isEqualTo(new TablePlacement.Broadcast(List.of("db0", "db1")));
        assertThat(table(config, "comment")).isEqualTo(TableConfig.of("comment", new TablePlacement.Whole("db0")));
        assertThat(table(config, "article"))
                .extracting(
                        TableConfig::offload,
                        TableConfig::cacheTtl,
                        TableConfig::counters,
                        TableConfig::softDelete,
                        TableConfig::version,
                        TableConfig::states)
                .containsExactly(
                        List.of("body", "summary"),
                        Duration.ofMinutes(10),
                        List.of("user_id"),
                        new TableConfig.SoftDelete("status", 9L),
                        "version",
                        new TableConfig.States(
                                "state", Map.of("draft", List.of("published"), "published", List.of("archived"))));
        assertThat(table(config, "feed").retain()).isEqualTo(Duration.ofDays(10));
        assertThat(config.toString()).contains("db0.example").doesNotContain(SECRET);
    }

    @Test
    void physicalNamesLeadBackToTheirShards() throws SQLException {
        Configuration config = ConfigLoader.fromYaml(NODES + """
                tables:
                  a: {key: k, rule: {type: mod, count: 12}, name: "{table}_{shard:02}"}
                  d: {key: k, rule: {type: date, begin: 2026-01-01, days: 10}}
                  m: {key: k, rule: {type: month, begin: 2026-01}}
                """);
        assertThat(sharded(config, "a").names().of("a", 7)).isEqualTo("a_07");
        assertThat(sharded(config, "a").names().shardOf("a", "A_07")).hasValue(7);
        assertThat(List.of("a_7", "a_12", "a_-1", "a", "b_07"))
                .allMatch(
                        name -> sharded(config, "a").names().shardOf("a", name).isEmpty());
        assertThat(sharded(config, "d").names().of("d", 4)).isEqualTo("d_20260210");
        assertThat(sharded(config, "d").names().shardOf("d", "d_20260210")).hasValue(4);
        assertThat(sharded(config, "d").names().shardOf("d", "d_20260211")).isEmpty();
        assertThat(sharded(config, "m").names().shardOf("m", "m_202701")).hasValue(12);
    }

    @Test
    void aVariableIsFilledInOnceAndStaysData() throws SQLException {
        System.setProperty("yaml.test.password", "a: {b} ${PATH} #$1");
        try {
            NodeConfig node = ConfigLoader.fromYaml("""
                    nodes:
                      db0:
                        url: jdbc:h2:${YAML_TEST_UNSET:-mem:x}
                        user: $${literal}
                        password: ${yaml.test.password}
                    """).node("db0");
            assertThat(node)
                    .extracting(NodeConfig::url, NodeConfig::user, NodeConfig::password)
                    .containsExactly("jdbc:h2:mem:x", "${literal}", "a: {b} ${PATH} #$1");
        } finally {
            System.clearProperty("yaml.test.password");
        }
    }

    @Test
    void filesAsPeopleSaveThemReadAsCleanOnes() throws Exception {
        String yaml = NODES
                + "tables:\n  r: {key: k, rule: {type: range, file: maps/r.txt}}\n  e: {key: k, rule: {type: enum, file: maps/e.txt}}\n";
        write("maps/r.txt", "0-500M=0\n500M-1000M=1\n");
        write("maps/e.txt", "new york=0\n上海=1\n");
        Configuration clean = ConfigLoader.load(write("shard.yaml", yaml));

        write("maps/r.txt", "\uFEFF 0 - 500m = 0  # first\r\n\r\n// more\r\n\t5000K\u00A0-10000000=1");
        Files.writeString(folder.resolve("maps/e.txt"), "上海\u00A0= 1\r\rnew york =0 \r", UTF_16);
        assertThat(ConfigLoader.load(write("shard.yaml", "\uFEFF---\n# a comment\n" + yaml.replace("\n", "  \r\n"))))
                .isEqualTo(clean);
        assertThat(ConfigLoader.load(folder.resolve("shard.yaml").toUri().toString()))
                .isEqualTo(clean);
    }

    @Test
    void aWrongMapLineIsNamed() throws IOException {
        String file = write("shard.yaml", NODES + "tables: {t: {key: k, rule: {type: enum, file: map.txt}}}");
        assertInvalid(() -> ConfigLoader.load(file)).contains("shard.yaml:2", "map.txt", "not found");
        write("map.txt", "# cities\na=0\nb 1\n");
        assertInvalid(() -> ConfigLoader.load(file)).contains("map.txt:3", "'b 1'");
        write("map.txt", "a=0\nb=1\na=0\n");
        assertInvalid(() -> ConfigLoader.load(file)).contains("map.txt:3", "'a' is mapped twice", "map.txt:1");
        write("map.txt", "Bob=0\nbob=1\n");
        assertInvalid(() -> ConfigLoader.load(file)).contains("map.txt:2", "'Bob'", "exact: true");
        Files.write(folder.resolve("map.txt"), new byte[] {(byte) 0xB1, (byte) 0xB1, '=', '0'});
        assertInvalid(() -> ConfigLoader.load(file)).contains("map.txt", "not UTF-8");
    }

    /** The nodes store these texts. A change here makes every existing cluster look as if its rules had changed. */
    @Test
    void aDescriptionIsStableAndReadsBackAsItsRule() throws SQLException {
        Map<String, String> descriptions = Map.of(
                "{count: 4, type: mod}", "{type: mod, count: 4}",
                "{type: range, ranges: {5K-1M: 1, 0-6K: 0}, default: 2}",
                        "{type: range, ranges: {5000-10000: 1, 0-6000: 0}, default: 2}",
                "{type: enum, values: {上海: 1, 'a\"${b}': 0, 'null': 0}}",
                        "{type: enum, exact: false, values: {\"a\\u0022${b}\": 0, \"null\": 0, \"\\u4E0A\\u6D77\": 1}}",
                "{type: date, begin: 2026-1-5, days: 2, zone: Etc/UTC}",
                        "{type: date, begin: 2026-01-05, days: 2, zone: UTC}",
                "{type: month, begin: 2026-01-20, count: 3, zone: '+08:00'}",
                        "{type: month, begin: 2026-01-01, count: 3, zone: \"+08:00\"}",
                "{type: murmur, count: 2, seed: -5}",
                        "{type: murmur, count: 2, seed: -5, virtual-buckets: 160, exact: false}");
        for (Map.Entry<String, String> rule : descriptions.entrySet()) {
            TablePlacement.Sharded table =
                    sharded(ConfigLoader.fromYaml(NODES + "tables: {t: {key: k, rule: " + rule.getKey() + "}}"), "t");
            assertThat(table.ruleDescription()).isEqualTo(rule.getValue());
            assertThat(ConfigLoader.rule(table.ruleDescription())).isEqualTo(table.rule());
        }
    }

    @Test
    void aCustomRuleGetsItsPropertiesAndFoldedText() throws SQLException {
        String description = "{type: custom, class: '" + ByPrefix.class.getName() + "', prefix: eu}";
        Rule rule = ConfigLoader.rule(description);
        assertThat(List.of("EU-1", "us-1", "far")).extracting(rule::shardOf).containsExactly(1, 0, Rule.NO_SHARD);
        assertThat(rule).isEqualTo(ConfigLoader.rule(description));
    }

    @Test
    void codeConfiguresTheSameTablesOverDataSources() throws SQLException {
        JdbcDataSource first = new JdbcDataSource();
        ClusterBuilder builder = new ClusterBuilder()
                .node("db0", first, new JdbcDataSource())
                .node("db1", new JdbcDataSource())
                .sharded("orders", "user_id", Map.of("type", "mod", "count", 8))
                .broadcast("country");
        Configuration config = builder.build().configuration();
        assertThat(config.node("db0").dataSource()).isSameAs(first);
        assertThat(config.node("db0").replicas()).hasSize(1);
        assertThat(config.tables())
                .isEqualTo(ConfigLoader.fromYaml(
                                NODES
                                        + "tables: {orders: {key: user_id, rule: {type: mod, count: 8}}, country: {broadcast: true}}")
                        .tables());
        assertInvalid(builder.set("default-node", "db2")::build).contains("no node 'db2'");
    }

    @Test
    void aNodeMayListSeveralHosts() throws SQLException {
        String node = "nodes: {db0: {user: app, hosts: ['jdbc:mariadb://a.example/shop', %s]}}";
        assertThat(ConfigLoader.fromYaml(node.formatted("{url: 'jdbc:mariadb://b.example/shop', user: other}"))
                        .node("db0")
                        .hosts())
                .extracting(ReplicaConfig::user)
                .containsExactly("app", "other");
        assertInvalid(() -> ConfigLoader.fromYaml(node.formatted("'jdbc:mariadb://a.example/shop'")))
                .contains("listed twice");
        assertInvalid(() -> ConfigLoader.fromYaml(node.formatted("'jdbc:postgresql://b.example/shop'")))
                .contains("must all be");
        assertInvalid(() -> ConfigLoader.fromYaml("nodes: {db0: {hosts: []}}")).contains("no host");
    }

    @Test
    void aResourceFindsItsMapFilesOnTheClassPath() throws SQLException {
        assertThat(sharded(ConfigLoader.load("classpath:/config/on-class-path.yaml"), "t")
                        .rule()
                        .shardOf(5000L))
                .isEqualTo(2);
        assertInvalid(() -> ConfigLoader.load("classpath:absent.yaml")).contains("absent.yaml", "class path");
    }

    @Test
    void theSampleLoads() throws SQLException {
        assertThat(sharded(ConfigLoader.load("../sample-config/shard.yaml"), "stores")
                        .rule()
                        .shardOf("Shanghai"))
                .isOne();
    }

    private String write(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text, UTF_8).toString();
    }
}
