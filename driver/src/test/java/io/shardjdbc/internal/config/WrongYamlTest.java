package io.shardjdbc.internal.config;

import static io.shardjdbc.internal.config.Configs.assertInvalid;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WrongYamlTest {
    private static final String NODES = "nodes: {db0: {url: 'jdbc:h2:mem:a'}, db1: {url: 'jdbc:h2:mem:b'}}\n";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            tabels: {}                               | unknown key 'tabels'. Did you mean 'tables'?
            defaultNode: db0                         | Did you mean 'default-node'?
            default-node: db2                        | no node 'db2'
            read-from: replica                       | Did you mean 'replicas'?
            limits: {staged-rows: 0}                 | at least 1
            limits: {staged-rows: 1e6}               | not '1e6'
            nodes: {}                                | given twice, first on line 1
            redis: {url: '127.0.0.1:6379'}           | expected a URL
            redis: {url: 'redis://h', cluster: 'h:1'} | together with 'url'
            memcached: {servers: [host]}             | host:port
            tables: [a, b]                           | expected keys with values
            tables: {a: {node: db0}, A: {node: db1}} | listed twice
            tables: {shop.a.b: {node: db0}}          | bare name
            tables: &t {a: *t}                       | expected keys with values
            tables: {a_1: {node: db1}, a: {key: k, rule: {type: mod, count: 2}}} | physical table named a_1
            """)
    void aWrongSettingIsNamedWithItsLine(String yaml, String expected) {
        assertInvalid(() -> ConfigLoader.fromYaml(NODES + yaml)).contains("configuration:2", expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            key: k                                                      | 'rule' is missing
            rule: {type: mod, count: 2}                                 | 'key' is missing
            key: k, rule: mod                                           | expected keys with values
            key: k, rule: {tpye: mod, count: 2}                         | Did you mean 'type'?
            key: k, rule: {type: modulo, count: 2}                      | Did you mean 'mod'?
            key: k, rule: {type: mod, cuont: 2}                         | Did you mean 'count'?
            key: k, rule: {type: mod, count: 0}                         | from 1 to 65536
            key: k, rule: {type: mod, count:2}                          | a colon and a space
            key: k, rule: {type: date, begin: 2026-02-30, days: 1}      | not '2026-02-30'
            key: k, rule: {type: hour, per-day: 2, zone: Asia/Shangai}  | Did you mean 'Asia/Shanghai'?
            key: k, rule: {type: range, ranges: {0-5G: 0}}              | '5G'
            key: k, rule: {type: murmur, count: 65536, virtual-buckets: 9999} | at most
            key: k, rule: {type: custom, class: a.Missing}              | not on the class path
            key: k, rule: {type: custom, class: java.lang.String}       | does not implement
            key: k, rule: {type: parent, table: t, column: c, count: 2} | listed before it
            key: k, rule: {type: mod, count: 4}, name: '{table}'        | two shards on one node
            key: k, rule: {type: mod, count: 2}, name: {table}          | needs quotes
            key: k, rule: {type: mod, count: 2}, name: '{table}_{n}'    | is not a name
            key: k, rule: {type: date, begin: 2026-01-01, days: 1}, name: '{table}{date:yyyyMM}' | tell days apart
            key: k, rule: {type: mod, count: 2}, nodes: []              | lists no node
            key: k, rule: {type: mod, count: 2}, offload: [K]           | already this table's key
            key: k, rule: {type: month, begin: 2026-01, count: 3}, retain: 9d | wraps around
            key: k, rule: {type: month, begin: 2026-01}, retain: 10     | such as 500ms
            broadcast: true, key: k                                     | broadcast table
            broadcast: ture                                             | true or false
            cache: {ttl: 1m}                                            | need Redis
            """)
    void aWrongTableIsNamedWithItsLine(String table, String expected) {
        assertInvalid(() -> ConfigLoader.fromYaml(NODES + "tables:\n  t: {" + table + "}"))
                .contains("configuration:3: tables.t", expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {url: 'jdbc:h2:x', password: *hunter2}                | quotes
            {url: 'jdbc:h2:x', password: !hunter2 }               | quotes
            {url: 'jdbc:h2:x', password: &hunter2 }               | quotes
            {url: 'jdbc:h2:x', password: @hunter2}                | quotes
            {url: 'jdbc:h2:x', password: {hunter2}}               | quotes
            {url: 'jdbc:h2:x', password: a,hunter2}               | quotes
            {url: 'jdbc:h2:x', password: "\\Uhunter2x"}           | not valid YAML
            {url: 'jdbc:h2:x', password:hunter2}                  | a colon and a space
            {url: 'jdbc:h2:x', pasword: hunter2}                  | Did you mean 'password'?
            {url: 'jdbc:h2:x', password: 'hunter2}                | not valid YAML
            {url: 'jdbc:h2:x', password: '${hunter2'}             | ${NAME}
            {url: 'jdbc:h2:x', password: ${DB_PASSWORD}}          | ${...} in quotes
            {url: 'jdbc:h2:x', password: '${WRONG_YAML_UNSET}'}   | WRONG_YAML_UNSET is set neither
            {url: 'postgres://app:hunter2@host/db'}               | expected the JDBC URL
            {url: 'jdbc:postgresql://h/db?password=hunter2'}      | of one kind
            {url: 'jdbc:h2:mem:a'}                                | same url as db0
            {url: 'jdbc:h2:x', pool: {maxPoolSize: 5}}            | Did you mean 'maximumPoolSize'?
            {url: 'jdbc:h2:x', pool: {maximumPoolSize: 0}}        | HikariCP does not accept
            jdbc:h2:x;password=hunter2                            | expected a node
            """)
    void aWrongNodeIsNamedWithoutItsPassword(String node, String expected) {
        assertInvalid(() -> ConfigLoader.fromYaml("nodes:\n  db0: {url: 'jdbc:h2:mem:a'}\n  db1: " + node))
                .contains("configuration:3", expected);
    }

    @Test
    void textThatIsNoConfigurationSaysSo() {
        assertInvalid(() -> ConfigLoader.fromYaml("# nothing\n")).contains("empty");
        assertInvalid(() -> ConfigLoader.fromYaml("nodes:\n\tdb0: {}")).contains(":2", "tabs");
        assertInvalid(() -> ConfigLoader.fromYaml("nodes: " + "[".repeat(100_000)))
                .contains("nested too deeply");
        assertInvalid(() -> ConfigLoader.load("jdbc:mariadb://app:hunter2@host/db?password=hunter2"))
                .contains("not found");
    }
}
