package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Switchover;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.dialect.schema.ViewDialect;
import io.shardjdbc.internal.dialect.schema.ViewDialect.Printed;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Makes the records of {@link View views} from what the default node prints, in which stars are spelt out, names are
 * resolved, and later renames have been followed. Changes nothing.
 */
public final class PrintedViews {
    private final Databases databases;
    private final Layout layout;
    private final ViewDialect dialect;
    private final Syntax printedIn;

    public PrintedViews(Databases databases, Syntax session) {
        this.databases = databases;
        this.layout = databases.layout();
        this.dialect = new ViewDialect(layout.dialect());
        this.printedIn = dialect.printedIn(session);
    }

    /** The records of views that these lack, or have in another form. */
    public Map<String, Fields> missingFrom(Records records) throws SQLException {
        Map<String, Fields> missing = new TreeMap<>();
        differences(records, List.of())
                .forEach((name, record) -> record.ifPresent(fields -> missing.put(name, fields)));
        return missing;
    }

    /** The records to write, and with no content those to remove. */
    public Map<String, Optional<Fields>> differences(Records records, List<String> subjects) throws SQLException {
        List<Printed> views = list();
        List<String> reaching = reaching(views, records);
        Map<String, Optional<Fields>> differences = new TreeMap<>();
        for (Printed view : views) {
            View known = View.find(records, layout, view.name());
            if (view.query().isEmpty()) {
                continue;
            }
            String digest = MadeUpNames.digest(view.check() + view.query());
            if (!isAmong(view.name(), reaching)) {
                differences.putAll(known == null ? Map.of() : Map.of(known.name(), Optional.empty()));
            } else if (known == null || !known.digest().equals(digest) || isAmong(view.name(), subjects)) {
                differences.put(known == null ? view.name() : known.name(), Optional.of(describe(view, digest)));
            }
        }
        List<String> listed = Each.map(views, Printed::name);
        for (String name : records.all(RecordKind.VIEW).keySet()) {
            if (!isAmong(name, listed) && !mayBeHidden(name)) {
                differences.put(name, Optional.empty());
            }
        }
        // In the middle of a switch, a real view may name a shard of either layout.
        differences.keySet().removeAll(Switchover.tablesIn(records));
        return differences;
    }

    /** Where the query is in a statement that makes a view. */
    public static Span queryIn(Tokens creation) {
        return ViewChange.query(creation, creation.find(creation.all(), "VIEW"));
    }

    /** The views that name a managed table, or such a view. One that was made on a node over a shard is left alone. */
    private List<String> reaching(List<Printed> views, Records records) throws SQLException {
        List<String> reached = new ArrayList<>(records.all(RecordKind.TABLE).keySet());
        layout.tables().forEach(table -> reached.add(table.name()));
        records.foreignKeys().stream().filter(key -> !key.real()).forEach(key -> reached.addAll(key.tables()));
        Map<String, List<String>> open = new HashMap<>();
        for (Printed view : views) {
            boolean recorded = View.find(records, layout, view.name()) != null;
            if (recorded && view.query().isEmpty()) {
                reached.add(view.name());
            } else {
                open.put(view.name(), tables(view, recorded));
            }
        }
        for (int i = 0; i < reached.size(); i++) {
            String name = reached.get(i);
            List<String> users = Each.filter(open.keySet(), view -> isAmong(name, open.getOrDefault(view, List.of())));
            users.forEach(open::remove);
            reached.addAll(users);
        }
        return reached;
    }

    /** MySQL lists only the views on which the account has some right. */
    private boolean mayBeHidden(String name) throws SQLException {
        if (!layout.has(Feature.VIEW_ALGORITHMS)) {
            return false;
        }
        String sql = ViewDialect.trialRead(layout.qualified(layout.defaultNode(), name), "1");
        try {
            databases.access().on(layout.defaultNode(), connection -> Queries.any(connection, sql));
            return false;
        } catch (SQLException e) {
            return !layout.ddl().isMissingObject(e);
        }
    }

    private Fields describe(Printed view, String digest) throws SQLException {
        Tokens printed = exactQuery(view);
        Edits edits = new Edits(printed);
        for (Span path : tablePaths(printed)) {
            String table = layout.logicalName(filed(printed, path));
            String bare = layout.otherSchemas().bare(table);
            // The columns go by the bare name. PostgreSQL prints aliases in small letters or quotes, and keywords in
            // capitals.
            boolean hasAlias =
                    printed.isName(path.to()) && !printed.text(path.to()).matches("[A-Z]+");
            String alias = hasAlias || bare.equals(table)
                    ? ""
                    : " AS " + printed.syntax().quote(bare);
            edits.replace(path, printed.syntax().quote(table) + alias);
        }
        dropSchemaOfColumns(printed, edits, layout);
        respellCasts(printed, edits);
        TableShape shape = databases.shape(layout.of(view.name()).model());
        List<String> columns = shape == null ? List.of() : Each.map(shape.fields(), TableShape.ColumnShape::name);
        return View.fields(edits.result(), tables(view, true), columns, view.check(), digest);
    }

    /** PostgreSQL prints two casts that cannot be read back: to a shard's row type, and of the marks of a CYCLE. */
    private static void respellCasts(Tokens query, Edits edits) {
        for (int at = 0; at < query.size(); at++) {
            if (query.are(at, ".", "*", "::") && query.isName(at + 3)) {
                // Without the cast, a list would take the star for the row's columns.
                edits.insertBefore(Expressions.pathEndingAt(query, at + 1).from(), "COALESCE(")
                        .replace(
                                new Span(at + 2, Expressions.path(query, at + 3).to()), ")");
            } else if (query.is(at, "SET") && query.is(at + 2, "TO")) {
                int end = query.seek(at, query.size(), word -> query.is(word, "USING"));
                for (Span mark : query.split(new Span(at + 3, end), "DEFAULT")) {
                    if (query.is(mark.from() + 1, "::")) {
                        edits.replace(
                                mark, query.text(new Span(mark.from() + 2, mark.to())) + " " + query.text(mark.from()));
                    }
                }
            }
        }
    }

    private Tokens exactQuery(Printed view) throws SQLException {
        String creation = "";
        try {
            creation = databases
                    .access()
                    .on(layout.defaultNode(), connection -> dialect.creation(connection, view.name()));
        } catch (SQLException e) {
            if (!layout.ddl().isDenied(e)) {
                throw e;
            }
        }
        Tokens whole = Tokens.of(creation.isEmpty() ? view.query() : creation, printedIn);
        Span query = creation.isEmpty() ? whole.all() : queryIn(whole);
        while (whole.isParenthesised(query)) {
            query = query.inside();
        }
        return Tokens.of(whole.text(query), printedIn);
    }

    List<String> tables(Printed view, boolean byLogicalNames) throws SQLException {
        Tokens query = Tokens.of(view.query(), printedIn);
        return tablePaths(query).stream()
                .map(path -> filed(query, path))
                .map(name -> byLogicalNames ? layout.logicalName(name) : name)
                .distinct()
                .toList();
    }

    private String filed(Tokens query, Span path) {
        String schema = path.size() > 1 ? query.name(path.last() - 2) : null;
        return layout.otherSchemas().filed(schema, query.name(path.last()));
    }

    /** Where a query names tables of the logical database. For one that cannot be read, it finds too many. */
    private List<Span> tablePaths(Tokens query) throws SQLException {
        List<Span> paths;
        try {
            paths = Each.map(query.parsed().tables(), From.Named::nameSpan);
        } catch (UnreadableException e) {
            paths = query.parsed().possibleTables().toList();
        }
        return Each.filter(
                paths,
                path -> !query.is(path.last(), "DUAL")
                        && (layout.isLogicalSchema(Expressions.qualifier(query, path))
                                || !layout.ownersElsewhere(Expressions.qualifier(query, path), query.name(path.last()))
                                        .isEmpty()));
    }

    static void dropSchemaOfColumns(Tokens query, Edits edits, Layout layout) throws SQLException {
        for (int at = 0; at < query.size(); at++) {
            if (query.isName(at)
                    && !query.is(at - 1, ".")
                    && Expressions.path(query, at).size() == 5
                    && layout.isLogicalSchema(List.of(query.name(at)))) {
                edits.replace(new Span(at, at + 2), "");
            }
        }
    }

    List<Printed> list() throws SQLException {
        String schema = layout.defaultNode().schema();
        return databases.access().on(layout.defaultNode(), connection -> dialect.list(connection, schema));
    }

    boolean isAmong(String name, List<String> names) {
        return names.stream().map(layout::key).anyMatch(layout.key(name)::equals);
    }
}
