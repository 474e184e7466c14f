package io.shardjdbc.internal.config.mycat;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.rules.mycat.FunctionDefinition;
import io.shardjdbc.internal.rules.mycat.MyCatFunction;
import io.shardjdbc.internal.rules.mycat.MyCatRule;
import io.shardjdbc.internal.rules.mycat.Release;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns {@code rule.xml} into the settings of rules. Most of that file is MyCat's stock, so only what is used is read. */
final class MyCatRules {
    private static final Pattern STOCK_CLASS =
            Pattern.compile("(?:io\\.mycat|org\\.opencloudb)\\.route\\.function\\.(\\w+)");

    private final MyCatFolder folder;
    private final Map<String, XmlElement> tableRules;
    private final Map<String, XmlElement> functions;

    /** A table's sharding column and the settings of its rule. */
    record KeyAndRule(String key, Map<String, Object> rule) {}

    MyCatRules(MyCatFolder folder) throws SQLException {
        this.folder = folder;
        XmlElement root = XmlElement.parse(folder.file("rule.xml"), "rule");
        tableRules = root.byName("tableRule");
        functions = root.byName("function");
    }

    /** Returns how one of an element's tables is split over {@code count} nodes or sub-tables. */
    KeyAndRule of(XmlElement table, String schema, String name, int count) throws SQLException {
        XmlElement tableRule = table.lookUp("tableRule", table.attribute("rule"), tableRules);
        List<String> columns =
                MyCatNames.split(tableRule.one("rule").one("columns").text());
        if (columns.size() != 1) {
            throw tableRule.error("<columns> must name exactly one column");
        }
        XmlElement element = tableRule.lookUp(
                "function", tableRule.one("rule").one("algorithm").text(), functions);
        MyCatFunction function = function(element, name);
        Map<String, String> properties = new TreeMap<>(element.filledProperties());
        properties.keySet().retainAll(function.properties());
        try {
            List<String> map = function == MyCatFunction.CRC32
                    ? savedSlots(tableRule.attribute("name"), schema, name)
                    : map(element, function, properties);
            // What cannot matter is left out, so that it cannot make two equal layouts look different.
            ZoneId zone = function.readsDates() ? folder.zone() : ZoneOffset.UTC;
            Release release = function.variesByRelease() ? folder.release() : Release.LATEST;
            FunctionDefinition definition = new FunctionDefinition(function, properties, map, count, zone, release);
            return new KeyAndRule(columns.get(0), settings(definition, new MyCatRule(definition).shardCount()));
        } catch (IllegalArgumentException e) {
            throw element.error("for table " + name + ": " + e.getMessage());
        }
    }

    private static MyCatFunction function(XmlElement element, String table) throws SQLException {
        String className = element.required("class");
        Matcher stock = STOCK_CLASS.matcher(className);
        return MyCatFunction.named(stock.matches() ? stock.group(1) : "")
                .orElseThrow(() -> element.error("the class " + className + " is not one of MyCat's own, so nothing"
                        + " tells where the rows of " + table + " are. Write it as a custom rule in shard.yaml"));
    }

    /** Returns the lines of the function's file, and takes its name out of the properties. */
    private List<String> map(XmlElement element, MyCatFunction function, Map<String, String> properties)
            throws SQLException {
        String weights = properties.remove("weightMapFile");
        String file = function.properties().contains("mapFile") ? properties.remove("mapFile") : weights;
        if (file == null && function.properties().contains("mapFile")) {
            throw element.error("the property mapFile is missing");
        } else if (file == null) {
            return List.of();
        } else if (!folder.file(file).exists()) {
            throw element.error("its file " + folder.file(file) + " was not found");
        }
        return weights == null ? folder.mapLines(file) : lines(folder.properties(file));
    }

    /** MyCat rewrites this map when it migrates rows. Its name has changed twice. */
    private List<String> savedSlots(String tableRule, String schema, String table) throws SQLException {
        String end = table.toUpperCase(Locale.ROOT) + ".properties";
        List<String> names = List.of(
                "ruledata/" + tableRule + "_" + schema + "_" + end,
                "ruledata/" + tableRule + "_" + end,
                tableRule + "_" + end);
        String saved = Each.find(names, name -> folder.file(name).exists());
        return saved == null ? List.of() : lines(folder.properties(saved));
    }

    private static List<String> lines(Map<String, String> entries) {
        return entries.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .toList();
    }

    private static Map<String, Object> settings(FunctionDefinition definition, int count) {
        Map<String, Object> rule = new LinkedHashMap<>();
        rule.put("type", "mycat");
        rule.put("function", definition.function().className());
        rule.put("count", count);
        if (!definition.properties().isEmpty()) {
            rule.put("properties", new TreeMap<>(definition.properties()));
        }
        if (!definition.map().isEmpty()) {
            rule.put("map", definition.map());
        }
        if (definition.function().readsDates()) {
            rule.put("zone", definition.zone().getId());
        }
        if (definition.release() != Release.LATEST) {
            rule.put("version", definition.release().version());
        }
        return rule;
    }
}
