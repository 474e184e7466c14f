package io.shardjdbc.schema;

import io.shardjdbc.catalog.Catalog;
import io.shardjdbc.catalog.Column;
import io.shardjdbc.catalog.ForeignKey;
import io.shardjdbc.catalog.Layout;
import io.shardjdbc.catalog.Table;
import io.shardjdbc.catalog.TableLayout;
import io.shardjdbc.catalog.UniqueKey;
import io.shardjdbc.config.TableConfig;
import io.shardjdbc.dialect.Syntax;
import io.shardjdbc.sql.Span;
import io.shardjdbc.sql.TokenKind;
import io.shardjdbc.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * SQL that a node would run by itself, later: the text of a view, routine or trigger. The driver never sees it run, so it
 * must not touch what the driver keeps. Bodies and dynamic SQL are string literals, so those are read too.
 */
final class StoredCode {
    private static final int DEEPEST_QUOTING = 3;
    private static final String[] BEFORE_TABLE_LIST = {"FROM", "UPDATE", "USING", "TRUNCATE", "TABLE"};
    private static final String[] AFTER_TABLE_LIST = {
        "WHERE", "SET", "GROUP", "ORDER", "HAVING", "SELECT", "LIMIT", "RETURNING", "INTO", "VALUES", "LOOP", ";"
    };
    private static final String[] WRITES = {
        "INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE", "TRUNCATE", "ALTER", "DROP"
    };

    /** A table that the code names. */
    record Use(Name table, boolean writes) {}

    private final List<Tokens> texts = new ArrayList<>();
    private final List<Use> uses = new ArrayList<>();

    StoredCode(String text, Syntax syntax) throws SQLException {
        read(Tokens.of(text, syntax), 0);
    }

    static StoredCode of(Tokens tokens, int from) throws SQLException {
        return new StoredCode(tokens.text(new Span(from, tokens.size())), tokens.syntax());
    }

    private void read(Tokens tokens, int depth) throws SQLException {
        texts.add(tokens);
        scan(tokens, tokens.all(), false, false);
        for (int i = 0; i < tokens.size() && depth < DEEPEST_QUOTING; i++) {
            boolean prose = tokens.isAny(i - 1, "EXCEPTION", "NOTICE", "WARNING", "COMMENT")
                    || tokens.isAny(i - 2, "MESSAGE_TEXT", "MESSAGE");
            if (tokens.is(i, TokenKind.STRING) && !prose) {
                read(Tokens.of(tokens.string(i), tokens.syntax()), depth + 1);
            }
        }
    }

    private void scan(Tokens tokens, Span span, boolean startsInList, boolean inWrite) {
        boolean inList = startsInList;
        boolean expected = startsInList;
        boolean writes = inWrite;
        boolean inserting = false;
        Words words = new Words(tokens, span);
        while (!words.isDone()) {
            int at = words.at();
            Span inside = words.parenthesised();
            if (inside != null) {
                boolean keywordsInside =
                        tokens.isAny(at - 1, "EXTRACT", "SUBSTRING", "TRIM", "OVERLAY") && tokens.find(inside, "(") < 0;
                scan(tokens, keywordsInside ? new Span(0, 0) : inside, expected && !tokens.is(at - 1, "USING"), writes);
                expected = false;
            } else if (words.takeAny("ONLY", "LATERAL", "IGNORE", "LOW_PRIORITY", "IF", "EXISTS")) {
                continue;
            } else if (expected && !words.sees(AFTER_TABLE_LIST) && !words.sees("TABLE", "WITH") && tokens.isName(at)) {
                Name name = words.name();
                uses.addAll(name == null ? List.of() : List.of(new Use(name, writes)));
                expected = false;
                if (name == null) {
                    words.skip();
                }
            } else {
                boolean call = tokens.is(at + 1, "(") && tokens.isAny(at, "REPLACE", "INSERT", "TRUNCATE");
                boolean ordinary = call || tokens.isAny(at - 1, "DISTINCT", "FOR", "KEY") || tokens.is(at - 1, "'");
                writes = !ordinary && tokens.isAny(at, WRITES) || (writes && !tokens.isAny(at, "SELECT", ";"));
                boolean opensList = !ordinary && tokens.isAny(at, BEFORE_TABLE_LIST);
                inList = opensList || (inList && !tokens.isAny(at, AFTER_TABLE_LIST));
                boolean insert =
                        !ordinary && tokens.isAny(at, "INSERT", "REPLACE", "MERGE") && !tokens.is(at - 1, "OR");
                expected = opensList
                        || tokens.isAny(at, "JOIN", "STRAIGHT_JOIN", "SETOF", "REFERENCES")
                        || (inserting && tokens.is(at, "INTO"))
                        || (insert && !tokens.is(at + 1, "INTO"))
                        || (inList && tokens.is(at, ","));
                inserting = insert || (inserting && !tokens.isAny(at, "INTO", ";"));
                words.skip();
            }
        }
    }

    List<Use> uses() {
        return uses;
    }

    boolean contains(String... words) {
        return texts.stream().anyMatch(tokens -> {
            for (int i = 0; i < tokens.size(); i++) {
                if (tokens.are(i, words)) {
                    return true;
                }
            }
            return false;
        });
    }

    /** Why the default node cannot run this code rightly by itself, or null if it can. */
    @Nullable
    String obstacle(Catalog catalog) throws SQLException {
        Layout layout = catalog.layout();
        for (Use use : uses) {
            if (!layout.isHome(use.table().qualifier())) {
                continue;
            }
            TableLayout owner = layout.ownerOf(use.table().name());
            TableLayout table = owner != null ? owner : layout.of(use.table().name());
            TableConfig config = table.config();
            if (table.isSharded()) {
                return "it would see one shard of " + table.name();
            } else if (!table.nodes().contains(layout.home())) {
                return table.name() + " is not on the default node, where it would run";
            } else if (config.softDelete() != null || !config.offload().isEmpty()) {
                return "it would see the rows of " + table.name() + " as they are stored, past the table's options";
            } else if (use.writes() && catalog.isManaged(table.name())) {
                return "it would write to " + table.name()
                        + " without the driver, which keeps that table's copies and keys";
            }
        }
        return null;
    }

    /** Why this cannot be the code of a trigger on a table whose rows the driver keeps, or null if it can. */
    @Nullable
    String obstacleAsTrigger(Table table) {
        if (table.isBroadcast() && table.nodes().size() > 1) {
            return "it would fire on each copy of " + table.name() + ", and the copies could drift apart";
        }
        if (!uses.isEmpty() && !table.layout().isLocal()) {
            return "it names the table " + uses.get(0).table().name() + ", and would see only its own node";
        }
        if (table.isSharded() && (contains("CALL") || contains("EXECUTE") || contains("nextval"))) {
            return "it runs other code or draws from a sequence, and would see only its own node";
        }
        for (String column : keptColumns(table)) {
            if (assigns(column)) {
                return "it assigns " + column + ", by which the driver places or finds the row";
            }
        }
        boolean indexed = table.uniqueKeys().stream().anyMatch(key -> key.indexTable() != null);
        return indexed && (contains("RETURN", "NULL") || contains("RETURN", "OLD")) && !contains("RAISE")
                ? "it can skip a row that the driver has entered in an index table"
                : null;
    }

    private static Set<String> keptColumns(Table table) {
        List<String> columns =
                new ArrayList<>(table.isSharded() ? List.of(table.key().name()) : List.of());
        for (UniqueKey key : table.uniqueKeys()) {
            if (table.needsIndexTable(key)) {
                key.columns().stream().map(Column::name).forEach(columns::add);
            }
        }
        for (ForeignKey key : ForeignKeyRules.ties(table)) {
            if (!key.real()) {
                columns.addAll(key.child().equals(table.name()) ? key.childColumns() : List.of());
                columns.addAll(key.parent().equals(table.name()) ? key.parentColumns() : List.of());
            }
        }
        return columns.stream().collect(Collectors.toUnmodifiableSet());
    }

    /** Whether {@code NEW.column}, or the whole of {@code NEW}, is the target of an assignment. */
    private boolean assigns(String column) {
        for (Tokens tokens : texts) {
            for (int i = 0; i < tokens.size(); i++) {
                if (!tokens.isName(i) || !tokens.name(i).equalsIgnoreCase("NEW")) {
                    continue;
                }
                boolean field = tokens.is(i + 1, ".");
                if (field && !(tokens.isName(i + 2) && tokens.name(i + 2).equalsIgnoreCase(column))) {
                    continue;
                }
                int next = field ? i + 3 : i + 1;
                boolean startsStatement = tokens.isAny(i - 1, "SET", ",", ";", "BEGIN", "THEN", "ELSE", "LOOP");
                if (tokens.is(next, ":=") || (startsStatement && tokens.is(next, "=")) || followsInto(tokens, i)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean followsInto(Tokens tokens, int token) {
        int at = token - 1;
        while (tokens.isAny(at, ",", ".", "STRICT") || (tokens.isName(at) && tokens.isAny(at + 1, ",", "."))) {
            at--;
        }
        return tokens.is(at, "INTO");
    }
}
