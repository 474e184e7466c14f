package io.shardjdbc.internal.advise;

import io.shardjdbc.internal.advise.choice.Placements.Placed;
import io.shardjdbc.internal.advise.survey.SourceTable;
import io.shardjdbc.internal.advise.survey.Survey;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.tool.Figures;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Adds tables to a configuration's own text, so that its comments and <code>${...}</code> stay as they were written. */
record ConfigText(String yaml, Configuration config, Layout layout, Survey survey, int shards) {
    private static final Pattern NO_TABLES =
            Pattern.compile("(?m)^ *[\"']?tables[\"']? *: *(\\{\\s*}|~|null)?,? *(#.*)?$|^\\.\\.\\. *$");
    private static final Pattern FIRST_LINE = Pattern.compile("(?m)^(?!---|%)( *)([^\\s#])");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

    /** A configuration cannot tell some names from others: those with dots, and those that differ only in case. */
    boolean canList(SourceTable table) {
        String name = table.name();
        boolean spellable = name.contains(".")
                ? layout.has(Feature.SCHEMAS) && name.matches("[a-z\\d_]+\\.[a-z\\d_]+")
                : name.equals(name.strip()) && layout.key(layout.stored(name)).equals(layout.key(name));
        return spellable
                && survey.tables().stream()
                                .filter(other -> other.name().equalsIgnoreCase(name))
                                .count()
                        == 1;
    }

    String with(List<Placed> tables) {
        String rest =
                NO_TABLES.matcher(yaml.replace("\r\n", "\n")).replaceAll("").stripTrailing();
        Matcher first = FIRST_LINE.matcher(rest);
        String margin = first.find() ? first.group(1) : "";
        int brace = first.find(0) && first.group(2).equals("{") ? rest.lastIndexOf('}') : -1;
        String section = section(tables, brace < 0 ? "" : ",");
        if (brace < 0) {
            return rest + "\n\n" + ("tables:\n" + section).indent(margin.length());
        }
        String before = rest.substring(0, brace).stripTrailing();
        return before + (before.endsWith(",") ? "" : "\n,") + "\ntables: {\n" + section + "}}\n";
    }

    private String section(List<Placed> tables, String separator) {
        StringBuilder listed = new StringBuilder(
                "  # Tables with the same rule lie together, so a join on their keys stays within one shard.\n");
        StringBuilder unlisted = new StringBuilder();
        for (Placed placed : tables) {
            SourceTable table = placed.table();
            String about = Figures.count(table.rows(), "row") + "; " + placed.reason();
            String entry = entry(placed);
            if (entry == null) {
                unlisted.append(comment("  " + table.name() + ": " + about));
            } else {
                listed.append(comment(about)).append("  " + quoted(table.name()) + ": " + entry + separator + "\n");
            }
        }
        return listed
                + (unlisted.isEmpty()
                        ? ""
                        : comment("These need no entry. They stay whole on " + config.defaultNode() + ":") + unlisted);
    }

    private @Nullable String entry(Placed placed) {
        SourceTable table = placed.table();
        if (placed.key() != null) {
            return "{key: " + value(placed.key()) + ", rule: " + placed.rule() + shardNames(table.name()) + "}";
        } else if (placed.broadcast()) {
            return "{broadcast: true}";
        }
        boolean mustList = table.name().contains(".") || config.naming().listedOnly();
        return mustList && canList(table) ? "{node: " + value(config.defaultNode()) + "}" : null;
    }

    /** Empty unless the usual names would be too long, or are those of other tables. */
    private String shardNames(String table) {
        String infix = "_";
        while (isTaken(table + infix)) {
            infix += "s";
        }
        String pattern = "{table}" + infix;
        if (layout.ddl().nameLength(table + infix + shards) > layout.ddl().longestName() && !table.contains(".")) {
            String stem = table.replaceAll("\\W", "");
            pattern =
                    stem.substring(0, Math.min(stem.length(), 40)) + "_" + Integer.toHexString(table.hashCode()) + "_";
        }
        return pattern.equals("{table}_") ? "" : ", name: " + value(pattern + "{shard}");
    }

    private boolean isTaken(String stem) {
        Pattern shard = Pattern.compile("(?i)" + Pattern.quote(stem) + "\\d+");
        return survey.tables().stream()
                .anyMatch(other -> shard.matcher(other.name()).matches());
    }

    private static String comment(String text) {
        return "  # " + UNPRINTABLE.matcher(text).replaceAll("?") + "\n";
    }

    private static String value(String text) {
        return quoted(text.replace("${", "$${"));
    }

    private static String quoted(String text) {
        if (text.matches("(?!null$)[A-Za-z_][\\w.]*")) {
            return text;
        }
        String escaped = text.replace("\\", "\\\\").replace("\"", "\\\"");
        return '"'
                + UNPRINTABLE
                        .matcher(escaped)
                        .replaceAll(odd -> "\\\\U%08x".formatted(odd.group().codePointAt(0)))
                + '"';
    }
}
