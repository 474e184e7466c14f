package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The record of a view that reaches a table which the driver manages.
 *
 * <p>The default node has the real view, over the model shards. So the database itself checks the query, fixes its
 * columns, tracks what it depends on, holds its grants and lists it. But the real view would show one shard's rows, so
 * statements get this record's query in its place. What must stay true: from before such a real view exists until it is
 * gone, it has a record, of which every process knows.
 */
public record View(String name, Fields fields) {
    /** The subject of one change lock for all views, since a change to one changes what others reach. */
    public static final String LOCK = MadeUpNames.OWN_PREFIX + "views";

    /** Null if the records have no view of that name. */
    public static @Nullable View find(Records records, Layout layout, String name) {
        Map<String, Fields> views = records.all(RecordKind.VIEW);
        String key = layout.key(name);
        String found = views.containsKey(name)
                ? name
                : Each.find(views.keySet(), each -> layout.key(each).equals(key));
        return found == null ? null : new View(found, Objects.requireNonNull(views.get(found)));
    }

    /**
     * The content of a record.
     *
     * @param query with logical names and no schema before them
     * @param check empty, LOCAL or CASCADED
     */
    public static Fields fields(Tokens query, List<String> tables, List<String> columns, String check, String digest) {
        return Fields.NONE
                .with("query", respelt(query, query.syntax().asPrinted()))
                .withAll("table", tables)
                .withAll("column", columns)
                .with("check", check)
                .with("digest", digest);
    }

    /** The query as this session would write it, with the schema before each table so that nothing can hide one. */
    public Tokens query(Layout layout, Syntax syntax) throws SQLException, UnreadableException {
        if (isPending()) {
            throw Errors.refused("A change to the view " + name + " stopped midway. Run its statement again.");
        }
        Tokens query = Tokens.of(respelt(Tokens.of(fields.get("query"), syntax.asPrinted()), syntax), syntax);
        String schema = Objects.requireNonNullElse(
                layout.defaultNode().schema(), layout.defaultNode().database());
        Edits edits = new Edits(query);
        for (From.Named table : query.parsed().tables()) {
            if (table.qualifier().isEmpty() && tables().contains(table.name())) {
                edits.insertBefore(table.nameSpan().from(), syntax.quote(schema) + ".");
            }
        }
        return edits.result();
    }

    /** Sessions differ in what a backslash and a double quote mean. */
    private static String respelt(Tokens tokens, Syntax syntax) {
        Edits edits = new Edits(tokens);
        for (int at = 0; at < tokens.size(); at++) {
            String text = tokens.text(at);
            if (tokens.is(at, TokenKind.STRING) && text.startsWith("'") && text.contains("\\")) {
                edits.replace(Span.of(at), Literals.string(tokens.string(at), syntax));
            } else if (tokens.is(at, TokenKind.QUOTED_NAME) && text.startsWith("\"")) {
                edits.replace(Span.of(at), syntax.quote(tokens.name(at)));
            }
        }
        return edits.apply();
    }

    /** Whether the record only holds the name, for a view that is being made. */
    public boolean isPending() {
        return fields.get("query").isEmpty();
    }

    /** The tables and views of the logical database that it names itself. */
    public List<String> tables() {
        return fields.all("table");
    }

    public List<String> columns() {
        return fields.all("column");
    }

    public boolean hasCheckOption() {
        return !fields.get("check").isEmpty();
    }

    public boolean cascadesCheck() {
        return fields.get("check").equals("CASCADED");
    }

    /** Of the real view's text when this was recorded. */
    public String digest() {
        return fields.get("digest");
    }

    /** Whether the default node would answer wrongly for this table or view. */
    public static boolean needsDriver(String name, Records records, Layout layout) {
        return Each.any(withAllBelow(name, records, layout), next -> {
            View view = find(records, layout, next);
            TableLayout table = layout.configured(next);
            return table != null ? !isWholeOnDefaultNode(table, layout) : view != null && view.isPending();
        });
    }

    /** The recorded views that read any of the tables, also through other views. Each comes after those that it reads. */
    public static List<String> over(Collection<String> tables, Records records, Layout layout) {
        List<String> keys = Each.map(tables, layout::key);
        Map<String, Integer> sizes = new LinkedHashMap<>();
        for (String view : records.all(RecordKind.VIEW).keySet()) {
            Set<String> below = withAllBelow(view, records, layout);
            if (Each.any(below, name -> keys.contains(layout.key(name)))) {
                sizes.put(view, below.size());
            }
        }
        return sizes.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The name and, if it is a view's, those of all the tables and views that it reads. */
    static Set<String> withAllBelow(String name, Records records, Layout layout) {
        Set<String> seen = new HashSet<>(Set.of(name));
        Deque<String> open = new ArrayDeque<>(seen);
        while (!open.isEmpty()) {
            View view = find(records, layout, open.pop());
            if (view != null) {
                view.tables().stream().filter(seen::add).forEach(open::add);
            }
        }
        return seen;
    }

    private static boolean isWholeOnDefaultNode(TableLayout table, Layout layout) {
        return !table.isSharded()
                && table.nodes().contains(layout.defaultNode())
                && table.config().softDelete() == null
                && table.config().offload().isEmpty();
    }
}
