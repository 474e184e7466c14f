package io.shardjdbc.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.rules.Rule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The vectors are what MyCat 1.6 itself answered, in UTC. */
class VectorsTest {
    private static final Path VECTORS = Path.of("src/test/resources/mycat-vectors");

    private static final Map<String, String> NATIVE = Map.ofEntries(
            Map.entry("mod3", "{type: mod, count: 3}"),
            Map.entry("mod8", "{type: mod, count: 8}"),
            Map.entry(
                    "range", "{type: range, ranges: {0-500M: 0, 500M-1000M: 1, 1000m1 - 1500M: 2, 2000M-2000M500: 0}}"),
            Map.entry("range_default", "{type: range, file: 'classpath:mycat-vectors/range-default.txt', default: 2}"),
            Map.entry(
                    "enum_text",
                    "{type: enum, exact: true, values: {beijing: 0, Beijing: 1, new york: 2, 上海: 1, 007: 2}}"),
            Map.entry(
                    "enum_text_line",
                    "{type: enum, exact: true, file: 'classpath:mycat-vectors/enum-text-default.txt'}"),
            Map.entry(
                    "enum_text_default",
                    "{type: enum, exact: true, file: 'classpath:mycat-vectors/enum-text-default.txt', default: 1}"),
            Map.entry("date_open", "{type: date, begin: 2014-01-01, days: 10}"),
            Map.entry("date_wrap", "{type: date, begin: 2014-01-01, days: 10, count: 4}"),
            Map.entry("month_open", "{type: month, begin: 2015-01-15}"),
            Map.entry("month_wrap", "{type: month, begin: 2015-03-01, count: 5}"),
            Map.entry("hour24", "{type: hour, per-day: 24}"),
            Map.entry("hour4", "{type: hour, per-day: 4}"),
            Map.entry("hour5", "{type: hour, per-day: 5}"),
            Map.entry("murmur4", "{type: murmur, count: 4, exact: true}"),
            Map.entry("murmur_seed", "{type: murmur, count: 7, seed: -1234, virtual-buckets: 16, exact: true}"),
            Map.entry("murmur_tiny", "{type: murmur, count: 3, virtual-buckets: 1, exact: true}"));

    @TempDir
    static Path folder;

    private final TimeZone original = TimeZone.getDefault();

    private record Vector(String rule, String key, int shard) {}

    /** Makes a folder with a table for each rule, and enough sub-tables that no index is cut off. */
    @BeforeAll
    static void writeFolder() throws IOException {
        try (Stream<Path> files = Files.list(VECTORS)) {
            for (Path file : files.toList()) {
                Files.copy(file, folder.resolve(file.getFileName()));
            }
        }
        Map<String, Integer> highest =
                vectors("vectors.tsv").stream().collect(Collectors.toMap(Vector::rule, Vector::shard, Math::max));
        String tables = highest.entrySet().stream()
                .map(rule -> "<table name='%s' rule='%1$s' dataNode='dn' subTables='%1$s__$0-%d'/>"
                        .formatted(rule.getKey(), rule.getKey().equals("crc3") ? 2 : rule.getValue() + 20))
                .collect(Collectors.joining());
        Files.writeString(folder.resolve("schema.xml"), """
                <mycat:schema><schema name="s">%s</schema><dataNode name="dn" dataHost="h" database="d"/>
                <dataHost name="h"><writeHost host="w" url="db.example:3306" user="u"/></dataHost></mycat:schema>
                """.formatted(tables));
    }

    @AfterEach
    void restoreZone() {
        TimeZone.setDefault(original);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "America/New_York", "Pacific/Kiritimati"})
    void myCatsFunctionsGiveEveryVector(String zoneOfJvm) throws Exception {
        TimeZone.setDefault(TimeZone.getTimeZone(zoneOfJvm));
        Function<String, Rule> rules = rules("?zone=UTC");
        assertThat(vectors("vectors.tsv"))
                .hasSize(572)
                .allSatisfy(vector -> assertThat(rules.apply(vector.rule()).shardOf(vector.key()))
                        .isEqualTo(vector.shard()));
    }

    @Test
    void earlierReleasesPlaceLongKeysElsewhere() throws Exception {
        for (String version : List.of("1.6", "1.6.5", "1.6.7.3-release")) {
            Function<String, Rule> rules = rules("?mycatVersion=" + version);
            assertThat(vectors("vectors-before-1.6.7.4.tsv"))
                    .hasSize(5)
                    .allSatisfy(vector -> assertThat(rules.apply(vector.rule()).shardOf(vector.key()))
                            .isEqualTo(vector.shard()));
        }
    }

    @Test
    void myCatCountsDaysInItsOwnZoneWhichIsTheJvmsUnlessNamed() throws SQLException {
        TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
        assertThat(rules("").apply("date_open").shardOf("2014-05-01")).isEqualTo(11);
        assertThat(rules("?zone=Asia/Shanghai").apply("date_open").shardOf("2014-05-01"))
                .isEqualTo(12);
        assertThat(rules("?zone=+08:00").apply("date_open").shardOf("2014-05-01"))
                .isEqualTo(12);
    }

    @Test
    void aDateColumnIsPlacedAsItsTextInMyCatsPatternWas() throws SQLException {
        Function<String, Rule> rules = rules("?zone=UTC");
        assertThat(rules.apply("date_compact").shardOf(LocalDate.of(2019, 12, 31)))
                .isEqualTo(52);
        assertThat(rules.apply("date_open").shardOf(LocalDateTime.of(2014, 1, 10, 23, 59, 59)))
                .isZero();
        assertThat(rules.apply("date_time").shardOf(LocalDateTime.of(2020, 2, 28, 12, 0)))
                .isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "America/New_York", "Pacific/Kiritimati"})
    void theNativeRulesGiveTheSameVectors(String zoneOfJvm) throws Exception {
        TimeZone.setDefault(TimeZone.getTimeZone(zoneOfJvm));
        for (Map.Entry<String, String> entry : NATIVE.entrySet()) {
            Rule rule = ConfigLoader.rule(entry.getValue());
            assertThat(vectors("vectors.tsv"))
                    .filteredOn(vector -> vector.rule().equals(entry.getKey()))
                    .isNotEmpty()
                    .allSatisfy(vector -> assertThat(rule.shardOf(vector.key()))
                            .isEqualTo(hasNoNativeShard(vector, rule) ? Rule.NO_SHARD : vector.shard()));
        }
    }

    private static boolean hasNoNativeShard(Vector vector, Rule rule) {
        return (vector.rule().startsWith("mod") && !vector.key().matches("[+-]?[0-9]+"))
                || (vector.rule().startsWith("date") && vector.key().compareTo("2014") < 0)
                || (vector.rule().equals("month_open") && vector.key().compareTo("2015") < 0)
                || (vector.rule().startsWith("hour") && vector.shard() >= rule.shardCount());
    }

    private static Function<String, Rule> rules(String options) throws SQLException {
        Configuration config = ConfigLoader.load(folder + options);
        return table -> Configs.sharded(config, table).rule();
    }

    private static List<Vector> vectors(String file) throws IOException {
        return Files.readAllLines(VECTORS.resolve(file)).stream()
                .map(line -> line.split("\t", -1))
                .map(f -> new Vector(f[0], f[1], f[2].equals("ERROR") ? Rule.NO_SHARD : Integer.parseInt(f[2])))
                .toList();
    }
}
