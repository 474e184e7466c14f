package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.FiledNames;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.SelectItems;
import io.shardjdbc.internal.sql.Shorthands;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import io.shardjdbc.internal.sql.ddl.DdlKinds;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A statement that may make, change or drop {@link View views}, with the upkeep of their records around it.
 *
 * @param made the names under which such a view may appear
 * @param named the recorded views that it names
 */
record ViewChange(Command inner, Tokens tokens, List<String> made, List<String> named) implements Command {
    private static final int LONGEST_COLUMN_NAME = 64;

    /** The query of a CREATE VIEW or ALTER VIEW; empty if it has none. */
    static Span query(Tokens tokens, int from) {
        int as = tokens.find(new Span(from, tokens.size()), "AS");
        int end = tokens.size();
        if (tokens.are(end - 2, "CHECK", "OPTION")) {
            end -= tokens.is(end - 3, "WITH") ? 3 : 4;
        }
        return new Span(as < 0 ? end : as + 1, end);
    }

    /** Defines the real view over the model shards. Null if its query is not one to record. */
    static @Nullable ViewChange defining(DdlContext context, Name view, Span span) throws SQLException {
        Tokens tokens = context.tokens();
        Tokens query =
                FiledNames.in(Shorthands.expand(Tokens.of(tokens.text(span), tokens.syntax())), context.namespace());
        List<From.Named> tables;
        try {
            if (Each.any(query.parsed().tables(), table -> isShard(context, table))) {
                return null;
            }
            tables = Each.filter(
                    query.parsed().tables(), table -> context.namespace().isLogical(table.qualifier(), table.name()));
        } catch (UnreadableException e) {
            return null;
        }
        Layout layout = context.layout();
        if (tables.stream().noneMatch(table -> context.catalog().isManaged(table.name()))) {
            return null;
        }
        requireUnusedByCode(
                context,
                view.name(),
                tables.stream().anyMatch(table -> View.needsDriver(table.name(), context.records(), layout)));
        String sql = new Edits(tokens)
                .replace(span, overModels(context, query, tables))
                .apply();
        return new ViewChange(
                new Command.OnDefaultNode(sql),
                tokens,
                List.of(view.name()),
                context.isView(view.name()) ? List.of(view.name()) : List.of());
    }

    private static boolean isShard(DdlContext context, From.Named table) throws SQLException {
        String filed = context.namespace().isLogical(table.qualifier(), table.name())
                ? table.name()
                : context.namespace().filedElsewhere(table.qualifier(), table.name());
        return filed != null
                && context.layout().configured(filed) == null
                && context.layout().ownerOf(filed) != null;
    }

    private static String overModels(DdlContext context, Tokens query, List<From.Named> tables) throws SQLException {
        Edits edits = new Edits(query);
        List<Span> renamed = new ArrayList<>();
        for (From.Named mention : tables) {
            TableLayout table = context.layout().configured(mention.name());
            if (table != null
                    && context.exists(table)
                    && !table.model().bareName().equals(mention.name())) {
                renamed.add(mention.span());
                edits.replace(mention.nameSpan(), table.model().qualifiedName());
                if (mention.alias() == null) {
                    edits.insertAfter(
                            mention.aliasAt() - 1, " AS " + query.syntax().quote(mention.name()));
                } else if (table.schema() != null
                        && query.is(mention.aliasAt(), "AS")
                        && mention.alias().equals(table.model().bareName())) {
                    // Only its filed name needed the alias, which the server would print.
                    edits.replace(new Span(mention.aliasAt(), mention.aliasAt() + 2), "");
                }
            }
        }
        PrintedViews.dropSchemaOfColumns(query, edits, context.layout());
        for (Span item : query.has(Feature.SPLICING_CHANGES_LABELS) ? SelectItems.of(query) : List.<Span>of()) {
            if (SelectItems.lacksAlias(query, item)
                    && query.text(item).length() <= LONGEST_COLUMN_NAME
                    && renamed.stream().anyMatch(item::contains)) {
                SelectItems.labelByText(query, item, edits);
            }
        }
        return edits.apply();
    }

    /** A routine may be older than a view that it names, and would get the real one. */
    private static void requireUnusedByCode(DdlContext context, String view, boolean needsDriver) throws SQLException {
        Layout layout = context.layout();
        for (Inspector.Code code : context.databases().inspect(layout.defaultNode(), Inspector::code)) {
            if (!code.kind().equals("view")
                    && new StoredCode(code.text(), layout.syntax())
                            .uses().stream()
                                    .anyMatch(use -> (needsDriver || use.writes())
                                            && layout.syntax()
                                                    .sameTable(use.table().name(), view))) {
                throw Errors.refused(
                        "Cannot make the view %s: the %s %s names it, and would use it on one node alone. Drop that first."
                                .formatted(view, code.kind(), code.name()));
            }
        }
    }

    /** The command, within a change of views if it may affect any. */
    static Command around(DdlContext context, Command command) throws SQLException {
        Tokens tokens = context.tokens();
        String locked = tokens.is(0, "LOCK") && tokens.has(Feature.TRANSACTIONAL_LOCK)
                ? Each.find(subjects(context), context::isView)
                : null;
        if (locked != null) {
            throw Errors.refused(
                    "Locking the view " + locked + " would lock its tables on one node. Lock them by name.");
        }
        if (command instanceof ViewChange
                || !tokens.isAny(0, "CREATE", "ALTER", "DROP", "RENAME", "REVOKE")
                || tokens.isAny(1, "TEMPORARY", "TEMP")) {
            return command;
        }
        TokenCursor words = new TokenCursor(tokens, 1);
        String object = tokens.is(0, "REVOKE") ? "TABLE" : DdlKinds.objectKind(words);
        boolean aboutViews = object.equals("VIEW") || (object.startsWith("TABLE") && !tokens.is(0, "CREATE"));
        List<String> named = aboutViews ? Each.filter(subjects(context), context::isView) : List.of();
        List<String> made = new ArrayList<>();
        if (!named.isEmpty() && tokens.hasOutsideBrackets("RENAME")) {
            for (int at = 0; at < tokens.size(); at++) {
                Name name = tokens.is(at, "TO") ? new TokenCursor(tokens, at + 1).name() : null;
                boolean ofColumn = tokens.is(0, "ALTER") && !tokens.is(at - 1, "RENAME");
                made.addAll(name == null || ofColumn ? List.of() : List.of(name.name()));
            }
        }
        if (!named.isEmpty() && tokens.hasOutsideBrackets("SET", "SCHEMA")) {
            throw Errors.refused("The view " + named.get(0) + " must stay in the schema of its tables.");
        }
        return !named.isEmpty() || mayAffectViews(context, command)
                ? new ViewChange(command, tokens, made, named)
                : command;
    }

    /** The names that stand where a statement lists what it is about. */
    private static List<String> subjects(DdlContext context) throws SQLException {
        Tokens tokens = context.tokens();
        List<String> names = new ArrayList<>();
        for (int at = 1; at < tokens.size() && !tokens.is(at, "AS"); at = tokens.after(at)) {
            Name name = tokens.isAny(at - 1, "VIEW", "LOCK", "TABLE", "TABLES", "EXISTS", "ONLY", "ON", ",")
                    ? new TokenCursor(tokens, at).name()
                    : null;
            names.addAll(name != null && context.isLogical(name) ? List.of(name.name()) : List.of());
        }
        return names;
    }

    /** Views follow a rename and go with a cascade, and a foreign key can make the driver manage an unlisted table. */
    private static boolean mayAffectViews(DdlContext context, Command command) throws SQLException {
        Tokens tokens = context.tokens();
        Layout layout = context.layout();
        if (!(command instanceof Command.OnDefaultNode)) {
            for (int at = 0; at < tokens.size(); at++) {
                Name parent = tokens.is(at, "REFERENCES") ? new TokenCursor(tokens, at + 1).name() : null;
                if (parent != null
                        && (layout.configured(parent.name()) == null
                                || command.tables().stream().anyMatch(TableLayout::isLocal))) {
                    return true;
                }
            }
        }
        Set<String> used = new HashSet<>();
        context.records()
                .all(RecordKind.VIEW)
                .forEach((name, fields) -> new View(name, fields)
                        .tables()
                        .forEach(each ->
                                used.add(layout.key(layout.otherSchemas().bare(each)))));
        return !used.isEmpty()
                && !tokens.isAny(0, "CREATE", "REVOKE")
                && (command instanceof EveryNode
                        || tokens.parsed().names().map(layout::key).anyMatch(used::contains));
    }

    @Override
    public List<TableLayout> tables() {
        return inner.tables();
    }

    @Override
    public List<DdlStep> steps(Databases databases) throws SQLException {
        return inner.steps(databases);
    }

    @Override
    public boolean needsAutocommit() {
        return inner.needsAutocommit();
    }

    @Override
    public void run(RunningDdl change) throws SQLException {
        ViewRecords records = new ViewRecords(change, tokens.syntax());
        boolean aboutViews = !made.isEmpty() || !named.isEmpty();
        if (aboutViews) {
            records.reserve(made);
            change.locks.fence(named, true);
        }
        try {
            if (inner instanceof Command.OnDefaultNode) {
                change.rows = change.run(steps(change.databases).get(0));
            } else {
                inner.run(change);
            }
        } catch (SQLException e) {
            try {
                if (!change.atomic) {
                    finish(change, records, aboutViews);
                }
            } catch (SQLException later) {
                e.addSuppressed(later);
            }
            throw e;
        }
        finish(change, records, aboutViews);
        if (change.atomic
                && tokens.is(0, "CREATE")
                && !made.isEmpty()
                && View.find(change.records(), change.layout, made.get(0)) == null) {
            throw Errors.refused("The view " + made.get(0) + " would be temporary, as one of its tables is, and such a"
                    + " view cannot also name a table that the driver manages. Use a WITH clause.");
        }
    }

    private void finish(RunningDdl change, ViewRecords records, boolean aboutViews) throws SQLException {
        if (aboutViews || !records.areCurrent()) {
            records.refresh(named);
        }
        change.announce();
    }
}
