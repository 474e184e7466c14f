package io.shardjdbc.it.random;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Other ways to write a statement's names: in quotes, in capitals, or with their schema. */
final class Spelling {
    private static final String QUOTED = "'[^']*'|\"[^\"]*\"|`[^`]*`|";
    private static final Pattern NAME = Pattern.compile(QUOTED + "\\b(t\\d|c\\d|id|k|a|s)\\b");
    private static final Pattern TABLE = Pattern.compile("(?<=FROM |JOIN |INTO |^UPDATE )t\\d\\b(?!\\.)");

    private Spelling() {}

    static String vary(Grammar g, String sql) {
        return g.dice.part("spelling", () -> {
            // The name of a MySQL database differs between the plain one and the shards, and a CTE has no schema.
            boolean qualify = !g.mySqlFamily && !sql.contains("WITH ") && g.dice.chance(10);
            String qualified = qualify ? TABLE.matcher(sql).replaceAll("public.$0") : sql;
            if (!g.dice.chance(15)) {
                return qualified;
            }
            return NAME.matcher(qualified)
                    .replaceAll(found ->
                            Matcher.quoteReplacement(found.group(1) == null ? found.group() : name(g, found.group())));
        });
    }

    private static String name(Grammar g, String name) {
        String capitals = name.toUpperCase(Locale.ROOT);
        if (g.mySqlFamily) {
            return g.dice.pick(name, "`" + name + "`", name.startsWith("t") ? name : capitals);
        }
        return g.dice.pick(name, '"' + (g.h2 ? capitals : name) + '"', capitals);
    }
}
