package io.shardjdbc.internal.config;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.rules.DateRule;
import io.shardjdbc.internal.rules.EnumRule;
import io.shardjdbc.internal.rules.FoldedRule;
import io.shardjdbc.internal.rules.HourRule;
import io.shardjdbc.internal.rules.Limits;
import io.shardjdbc.internal.rules.ModRule;
import io.shardjdbc.internal.rules.MonthRule;
import io.shardjdbc.internal.rules.MurmurRule;
import io.shardjdbc.internal.rules.Range;
import io.shardjdbc.internal.rules.RangeRule;
import io.shardjdbc.internal.rules.mycat.FunctionDefinition;
import io.shardjdbc.internal.rules.mycat.MyCatFunction;
import io.shardjdbc.internal.rules.mycat.MyCatRule;
import io.shardjdbc.internal.rules.mycat.Release;
import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.TextFold;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reads a table's {@code rule}. On the way it writes the rule down again with every default spelt out
 * and its map file taken in. That description is stored on the nodes, and this class reads it back.
 */
final class RuleReader {
    private static final List<String> TYPES =
            List.of("mod", "range", "enum", "date", "month", "hour", "murmur", "custom", "mycat", "parent");
    private static final DateTimeFormatter DAY =
            DateTimeFormatter.ofPattern("uuuu-M-d", Locale.ROOT).withResolverStyle(ResolverStyle.STRICT);
    private static final int VIRTUAL_BUCKETS = 160;

    private final Setting setting;
    private final Map<String, Object> described = new LinkedHashMap<>();

    /** A rule and its canonical description. */
    record Described(Rule rule, String description) {}

    private RuleReader(Setting setting) {
        this.setting = setting;
    }

    static Described read(Setting setting) throws SQLException {
        RuleReader reader = new RuleReader(setting);
        try {
            return new Described(reader.rule(), Descriptions.of(reader.described));
        } catch (IllegalArgumentException e) {
            throw setting.error(String.valueOf(e.getMessage()));
        }
    }

    private Rule rule() throws SQLException {
        Setting type = setting.entries().get("type");
        if (type == null) {
            setting.section(
                    "type", "count", "file", "default", "values", "ranges", "begin", "days", "per-day", "class");
            throw setting.error("'type' is missing. The choices are " + String.join(", ", TYPES) + ".");
        }
        return switch (note("type", type.oneOf("rule type", TYPES))) {
            case "mod" -> new ModRule(count(section("count")));
            case "range" -> range(section("file", "ranges", "default"));
            case "enum" -> enumeration(section("file", "values", "default"));
            case "date" -> date(section("begin", "days", "count", "zone"));
            case "month" -> month(section("begin", "count", "zone"));
            case "hour" -> hour(section("per-day", "zone"));
            case "murmur" -> murmur(section("count", "seed", "virtual-buckets"));
            case "mycat" -> myCat(section("function", "properties", "map", "count", "zone", "version"));
            case "parent" -> parent(section("table", "column", "count"));
            default -> custom();
        };
    }

    /** Every rule takes {@code exact}, though it changes only those that fold text. */
    private Section section(String... keys) throws SQLException {
        List<String> all = new ArrayList<>(List.of("type"));
        Collections.addAll(all, keys);
        all.add("exact");
        return setting.section(all.toArray(String[]::new));
    }

    private Rule range(Section rule) throws SQLException {
        List<Range> ranges = new ArrayList<>();
        Map<String, Integer> bounds = new LinkedHashMap<>();
        for (MapLine line : lines(rule, "ranges")) {
            Range range = line.range();
            ranges.add(range);
            bounds.putIfAbsent(range.low() + "-" + range.high(), range.shard());
        }
        note("ranges", bounds);
        // A repeated range never wins, and must not add a shard that the description lacks.
        ranges.removeIf(range -> !Integer.valueOf(range.shard()).equals(bounds.get(range.low() + "-" + range.high())));
        return new RangeRule(ranges, otherwise(rule, Rule.NO_SHARD));
    }

    private Rule enumeration(Section rule) throws SQLException {
        Map<String, MapLine> lines = new HashMap<>();
        Map<String, Integer> values = new TreeMap<>();
        TextFold fold = fold(rule.flag("exact"));
        Map<String, MapLine> folded = new HashMap<>();
        for (MapLine line : lines(rule, "values")) {
            MapLine same = lines.put(line.keys(), line);
            if (same != null) {
                throw line.error("'" + line.keys() + "' is mapped twice, first at " + same.where());
            }
            MapLine alike = folded.put(fold.apply(line.keys()), line);
            if (alike != null && alike.shard() != line.shard()) {
                throw line.error(("'%s' is mapped twice: it is the same as '%s' at %s once letter case, accents and"
                                + " trailing spaces are folded. Add `exact: true` if the column tells them apart")
                        .formatted(line.keys(), alike.keys(), alike.where()));
            }
            values.put(line.keys(), line.shard());
        }
        Integer defaultLine = rule.has("file") ? values.remove("DEFAULT_NODE") : null;
        note("values", values);
        return new EnumRule(values, otherwise(rule, defaultLine == null ? Rule.NO_SHARD : defaultLine), fold);
    }

    private Rule date(Section rule) throws SQLException {
        LocalDate begin = note("begin", day(rule.get("begin"), rule.get("begin").name()));
        int days = note("days", rule.get("days").integer(1, 1_000_000));
        return new DateRule(begin, days, rule.has("count") ? count(rule) : Rule.OPEN_ENDED, zone(rule));
    }

    private Rule month(Section rule) throws SQLException {
        String written = rule.get("begin").name();
        LocalDate begin = day(rule.get("begin"), written.matches("[0-9]{4}-[0-9]{1,2}") ? written + "-01" : written);
        note("begin", begin.withDayOfMonth(1));
        return new MonthRule(YearMonth.from(begin), rule.has("count") ? count(rule) : Rule.OPEN_ENDED, zone(rule));
    }

    private Rule hour(Section rule) throws SQLException {
        return new HourRule(note("per-day", rule.get("per-day").integer(1, 24)), zone(rule));
    }

    private Rule murmur(Section rule) throws SQLException {
        int count = count(rule);
        int seed = note("seed", rule.orElse("seed", s -> s.integer(Integer.MIN_VALUE, Integer.MAX_VALUE), 0));
        int buckets = rule.orElse("virtual-buckets", s -> s.integer(1, 1_000_000), VIRTUAL_BUCKETS);
        Rule ring = new MurmurRule(seed, Collections.nCopies(count, note("virtual-buckets", buckets)));
        return new FoldedRule(ring, fold(rule.flag("exact")));
    }

    private Rule custom() throws SQLException {
        Map<String, Setting> entries = setting.entries();
        Section rule = setting.section(entries.keySet().toArray(String[]::new));
        String className = note("class", rule.get("class").name());
        TextFold fold = fold(rule.flag("exact"));
        Map<String, String> properties = new TreeMap<>();
        for (String key : entries.keySet()) {
            if (!List.of("type", "class", "exact").contains(key)) {
                properties.put(key, rule.get(key).text());
            }
        }
        described.putAll(properties);
        return new FoldedRule(CustomRule.load(className, properties), fold);
    }

    private Rule myCat(Section rule) throws SQLException {
        List<String> classes = Arrays.stream(MyCatFunction.values())
                .map(MyCatFunction::className)
                .toList();
        MyCatFunction function = MyCatFunction.named(
                        note("function", rule.get("function").oneOf("function", classes)))
                .orElseThrow();
        Map<String, String> properties = new TreeMap<>();
        if (rule.has("properties")) {
            String[] names = function.properties().stream()
                    .filter(name -> !name.endsWith("File"))
                    .toArray(String[]::new);
            Section given = rule.get("properties").section(names);
            for (String name : names) {
                if (given.has(name)) {
                    properties.put(name, given.get(name).text());
                }
            }
        }
        List<String> map = Each.map(rule.orElse("map", Setting::items, List.<Setting>of()), Setting::text);
        String version = rule.orElse("version", Setting::name, Release.LATEST.version());
        Release release = Release.of(version);
        FunctionDefinition definition = new FunctionDefinition(
                function, note("properties", properties), note("map", map), count(rule), zone(rule), release);
        note("version", release.version());
        return new MyCatRule(definition);
    }

    private Rule parent(Section rule) throws SQLException {
        return new ParentRule(
                note("table", rule.get("table").name()),
                note("column", rule.get("column").name()),
                count(rule));
    }

    private static List<MapLine> lines(Section rule, String inline) throws SQLException {
        return rule.exactlyOne("file", inline).equals("file")
                ? MapLine.ofFile(rule.get("file"))
                : MapLine.ofEntries(rule.get(inline));
    }

    private int count(Section rule) throws SQLException {
        return note("count", rule.get("count").integer(1, Limits.MOST_SHARDS));
    }

    private int otherwise(Section rule, int fallback) throws SQLException {
        int shard = rule.orElse("default", s -> s.integer(0, Limits.MOST_SHARDS - 1), fallback);
        return shard == Rule.NO_SHARD ? shard : note("default", shard);
    }

    private TextFold fold(boolean exact) {
        return note("exact", exact) ? TextFold.EXACT : TextFold.STANDARD;
    }

    private ZoneId zone(Section rule) throws SQLException {
        ZoneId zone =
                rule.orElse("zone", RuleReader::zoneNamed, ZoneId.of("UTC")).normalized();
        note("zone", zone.getId().equals("Z") ? "UTC" : zone.getId());
        return zone;
    }

    private static ZoneId zoneNamed(Setting setting) throws SQLException {
        String name = setting.name();
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            throw setting.error("there is no zone '" + name + "'. " + Nearest.hint(name, ZoneId.getAvailableZoneIds()));
        }
    }

    private static LocalDate day(Setting setting, String text) throws SQLException {
        try {
            return LocalDate.parse(text, DAY);
        } catch (DateTimeException e) {
            throw setting.error("expected a date such as 2026-01-31, not '" + setting.name() + "'");
        }
    }

    private <T> T note(String key, T value) {
        described.put(key, value);
        return value;
    }
}
