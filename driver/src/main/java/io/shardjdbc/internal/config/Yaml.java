package io.shardjdbc.internal.config;

import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** Parses and prints YAML. The parser's exceptions quote the file, passwords and all, so none is passed on. */
public final class Yaml {
    private static final int MOST_ALIASES = 10_000;

    private Yaml() {}

    public static Setting parse(String text, ConfigFile source) throws SQLException {
        LoadSettings settings = LoadSettings.builder()
                .setSchema(new FailsafeSchema())
                .setCodePointLimit(ConfigFile.MOST_BYTES)
                .setMaxAliasesForCollections(MOST_ALIASES)
                // With a smaller buffer, the time to read one long line grows with its square.
                .setBufferSize(text.length() + 1)
                .build();
        try {
            return new Compose(settings)
                    .composeString(text)
                    .map(root -> new Setting(source, root))
                    .orElseThrow(() -> Errors.configuration(source + ":1: it is empty; it needs at least 'nodes'"));
        } catch (MarkedYamlEngineException e) {
            throw malformed(e, text, source);
        } catch (ReaderException e) {
            long line =
                    text.chars().limit(e.getPosition()).filter(c -> c == '\n').count() + 1;
            throw Errors.configuration(
                    "%s:%d: YAML does not allow the character U+%04X".formatted(source, line, e.getCodePoint()));
        } catch (YamlEngineException e) {
            throw Errors.configuration(source + ": " + e.getMessage());
        } catch (StackOverflowError e) {
            throw Errors.configuration(source + ": it is nested too deeply");
        }
    }

    private static SQLException malformed(MarkedYamlEngineException e, String text, ConfigFile source) {
        int line = e.getProblemMark().map(Mark::getLine).orElse(0);
        int start = e.getContextMark().map(Mark::getLine).orElse(line);
        String written = text.lines().skip(line).findFirst().orElse("");
        String problem = e.getProblem();
        if (written.matches(" *\t.*") || problem.contains("TAB")) {
            problem = "indent with spaces, not tabs";
        } else if (text.lines().skip(Math.max(line - 1, 0)).limit(2).anyMatch(near -> near.contains("\u00A0"))) {
            problem = "this line or the one before has a no-break space (U+00A0); type an ordinary one";
        } else if (written.matches(".*[\\[{].*\\$\\{.*") && problem.startsWith("expected ','")) {
            problem = "inside braces or brackets, put a value with ${...} in quotes";
        } else if (written.toLowerCase(Locale.ROOT).contains("password") && !problem.startsWith("expected")) {
            problem = "check the indentation, and put a password with special characters in single quotes";
        } else {
            problem = problem.replaceAll("(?s),? but (found|got).*", "");
        }
        String context = start == line || e.getContext() == null
                ? ""
                : " (" + e.getContext() + " from line " + (start + 1) + ")";
        return Errors.configuration(source + ":" + (line + 1) + ": this is not valid YAML: " + problem + context);
    }

    /** Prints maps, lists and scalars so that reading the text gives the same values. */
    public static String print(Object tree, FlowStyle style) {
        DumpSettings settings = DumpSettings.builder()
                .setDefaultFlowStyle(style)
                .setWidth(Integer.MAX_VALUE)
                .setSplitLines(false)
                .build();
        return new Dump(settings).dumpToString(escaped(tree));
    }

    /** A copy also has no part twice, which would be printed as an alias. */
    private static Object escaped(Object tree) {
        if (tree instanceof Map<?, ?> map) {
            Map<String, Object> copy = new LinkedHashMap<>();
            map.forEach((key, value) -> copy.put(key.toString(), escaped(value)));
            return copy;
        } else if (tree instanceof Collection<?> items) {
            return items.stream().map(Yaml::escaped).collect(Collectors.toCollection(ArrayList::new));
        }
        return tree instanceof Number || tree instanceof Boolean ? tree : Placeholders.escape(tree.toString());
    }
}
