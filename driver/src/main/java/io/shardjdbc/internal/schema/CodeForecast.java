package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.ForeignKeys;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.ParsedStatement.TableInCode;
import io.shardjdbc.internal.sql.Shorthands;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import io.shardjdbc.internal.sql.ddl.DdlKinds;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells what {@link CodeStatements} will refuse once a set of tables has been made, before any of them is. Changes
 * nothing, and reads nothing from the nodes.
 */
public final class CodeForecast {
    private final Layout layout;
    private final Map<String, Table> tables = new HashMap<>();
    private final List<ForeignKey> driverKeys = new ArrayList<>();
    private final Map<String, String> views = new HashMap<>();
    private final Map<String, String> functions;

    /**
     * @param tables as they will be
     * @param keys those that are not marked as real stay the driver's
     * @param views the statements that make them, by name
     * @param functions likewise, those that take no arguments
     */
    public CodeForecast(
            Databases databases,
            List<Table> tables,
            List<ForeignKey> keys,
            Map<String, String> views,
            Map<String, String> functions) {
        this.layout = databases.layout();
        this.functions = functions;
        tables.forEach(table -> this.tables.put(layout.key(table.name()), table));
        views.forEach((name, sql) -> this.views.put(layout.key(name), sql));
        // Each key that the driver takes can make it take those that cascade into that key's parent.
        for (List<ForeignKey> real = new ArrayList<>(keys); ; ) {
            ForeignKey taken = Each.find(real, key -> !key.real() || needsDriver(key, databases));
            if (taken == null) {
                break;
            }
            real.remove(taken);
            driverKeys.add(taken.withReal(false));
        }
    }

    /** The tables that a view, routine or trigger names, also in the SQL that it has in strings. */
    public static List<TableInCode> tablesIn(String code, Syntax syntax) throws SQLException {
        return new StoredCode(code, syntax).uses();
    }

    /** The key, marked as real if the database will enforce it. */
    public ForeignKey asItWillBe(ForeignKey key) {
        return key.withReal(!driverKeys.contains(key.withReal(false)));
    }

    private boolean needsDriver(ForeignKey key, Databases databases) {
        Table child = Objects.requireNonNull(table(key.child()));
        boolean watched = isIndexed(child)
                || driverKeys.stream().anyMatch(other -> other.parent().equals(key.child()));
        return !ForeignKeys.canBeReal(key, child, Objects.requireNonNull(table(key.parent())))
                || new ForeignKeys(databases).cascadesUnseen(key, Records.NONE)
                || (watched && key.changesChildren());
    }

    /**
     * Why the statement will be refused, or null.
     *
     * @param subject the table that the object is on; empty if none
     */
    public @Nullable String obstacle(Tokens tokens, String subject) throws SQLException {
        TokenCursor words = new TokenCursor(tokens, 1);
        String kind = tokens.is(0, "CREATE") ? DdlKinds.objectKind(words) : "";
        words.skip();
        Table table = table(subject);
        return switch (kind) {
            case "FUNCTION", "ALIAS", "PROCEDURE", "EVENT" -> onDefaultNode(StoredCode.of(tokens, words.at()));
            case "VIEW" ->
                tokens.is(1, "MATERIALIZED") || !isRecordable(tokens, words.at())
                        ? onDefaultNode(StoredCode.of(tokens, words.at()))
                        : null;
            case "TRIGGER" -> ofTrigger(words, subject);
            case "POLICY" -> {
                StoredCode code = StoredCode.of(tokens, Math.max(words.at(), tokens.find(words.rest(), "(")));
                yield table != null && !table.layout().isLocal() && code.contains("FROM")
                        ? "it reads a table, and would see only its own node"
                        : onDefaultNode(code);
            }
            case "RULE", "STATISTICS" ->
                layout.configured(subject) != null
                        ? "it would apply to one part of " + subject
                        : onRelation(subject, StoredCode.of(tokens, words.at()));
            default -> null;
        };
    }

    /** Whether the driver can answer for a view: it is in the default schema, and its query can be read. */
    private static boolean isRecordable(Tokens view, int name) throws SQLException {
        return isReadable(view.text(ViewChange.query(view, name)), view.syntax()) && !view.is(name + 1, ".");
    }

    public static boolean isReadable(String query, Syntax syntax) throws SQLException {
        try {
            Shorthands.expand(Tokens.of(query, syntax)).parsed().outline();
            return true;
        } catch (UnreadableException e) {
            return false;
        }
    }

    private @Nullable String ofTrigger(TokenCursor words, String subject) throws SQLException {
        Tokens tokens = words.tokens;
        words.skipPast("ON");
        words.name();
        boolean perRow = tokens.find(words.rest(), "ROW") >= 0;
        Name function = tokens.has(Feature.TRIGGERS_IN_FUNCTIONS) && words.skipPast("EXECUTE", "FUNCTION")
                ? words.name()
                : null;
        String body = function == null ? null : functions.get(function.name());
        StoredCode code = function == null
                ? StoredCode.of(tokens, words.at())
                : new StoredCode(body != null ? body : assignmentInC(words), tokens.syntax());
        Table table = table(subject);
        String obstacle = onRelation(subject, code);
        if (obstacle != null || table == null) {
            return obstacle;
        } else if (!table.layout().isLocal() && (!perRow || tokens.has(Feature.TRIGGERS_IN_JAVA))) {
            return "only a row trigger whose code the driver can read is safe on each part of " + table.name();
        }
        return code.obstacleAsTrigger(table, driverKeys, isIndexed(table));
    }

    /** A function in C is told by its first argument which column to assign. */
    private static String assignmentInC(TokenCursor arguments) {
        int first = arguments.at() + 1;
        return arguments.tokens.isPlainString(first) ? "NEW." + arguments.tokens.string(first) + " := NULL;" : "";
    }

    /** For code that a write to a table or view sets off. The driver writes past a view of a table that it manages. */
    private @Nullable String onRelation(String relation, StoredCode code) throws SQLException {
        return views.containsKey(layout.key(relation)) && isManaged(relation, new HashSet<>())
                ? "writes through the view " + relation + " go straight to its table"
                : onDefaultNode(code);
    }

    private @Nullable String onDefaultNode(StoredCode code) throws SQLException {
        return onDefaultNode(code, new HashSet<>());
    }

    private @Nullable String onDefaultNode(StoredCode code, Set<String> seenViews) throws SQLException {
        String obstacle = code.obstacle(layout, this::isManagedTable);
        for (TableInCode use : code.uses()) {
            String name = use.table().name();
            if (obstacle == null && use.writes() && isManaged(name, new HashSet<>())) {
                obstacle = "it would write through the view " + name + " without the driver";
            } else if (obstacle == null && seenViews.add(name)) {
                obstacle = onDefaultNode(viewCode(name), seenViews);
            }
        }
        return obstacle;
    }

    /** Empty unless there is such a view. */
    private StoredCode viewCode(String name) throws SQLException {
        return new StoredCode(views.getOrDefault(layout.key(name), ""), layout.syntax());
    }

    private boolean isManaged(String view, Set<String> seen) throws SQLException {
        return seen.add(view)
                && Each.any(
                        viewCode(view).uses(),
                        use -> isManagedTable(use.table().name())
                                || !layout.ownersElsewhere(
                                                use.table().qualifier(),
                                                use.table().name())
                                        .isEmpty()
                                || isManaged(use.table().name(), seen));
    }

    private boolean isManagedTable(String name) {
        return layout.configured(name) != null
                || driverKeys.stream()
                        .flatMap(key -> key.tables().stream())
                        .map(layout::key)
                        .anyMatch(layout.key(name)::equals);
    }

    private static boolean isIndexed(Table table) {
        return table.uniqueKeys().stream().anyMatch(table::needsIndexTable);
    }

    private @Nullable Table table(String name) {
        return tables.get(layout.key(name));
    }
}
