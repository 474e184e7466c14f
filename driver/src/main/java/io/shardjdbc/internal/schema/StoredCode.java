package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.sql.ParsedStatement.TableInCode;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * SQL that a node would run by itself, later: the text of a view, routine or trigger. The driver never sees it run, so it
 * must not touch what the driver keeps. Bodies and dynamic SQL are string literals, so those are read too.
 */
final class StoredCode {
    private static final int DEEPEST_QUOTING = 3;

    private final List<Tokens> texts = new ArrayList<>();
    private final List<TableInCode> uses = new ArrayList<>();

    StoredCode(String text, Syntax syntax) throws SQLException {
        read(Tokens.of(text, syntax), 0);
    }

    static StoredCode of(Tokens tokens, int from) throws SQLException {
        return new StoredCode(tokens.text(new Span(from, tokens.size())), tokens.syntax());
    }

    private void read(Tokens tokens, int depth) throws SQLException {
        texts.add(tokens);
        uses.addAll(tokens.parsed().tablesInCode());
        for (int i = 0; i < tokens.size() && depth < DEEPEST_QUOTING; i++) {
            boolean prose = tokens.isAny(i - 1, "EXCEPTION", "NOTICE", "WARNING", "COMMENT")
                    || tokens.isAny(i - 2, "MESSAGE_TEXT", "MESSAGE");
            if (tokens.is(i, TokenKind.STRING) && !prose) {
                read(Tokens.of(tokens.string(i), tokens.syntax()), depth + 1);
            }
        }
    }

    List<TableInCode> uses() {
        return uses;
    }

    /** Code may run under any search path. */
    private static List<TableLayout> listedElsewhere(TableInCode use, Layout layout) {
        return layout.ownersElsewhere(use.table().qualifier(), use.table().name());
    }

    boolean contains(String... words) {
        return texts.stream().anyMatch(tokens -> tokens.hasAnywhere(words));
    }

    /** Why the default node cannot run this code rightly by itself, or null if it can. */
    @Nullable
    String obstacle(Catalog catalog) throws SQLException {
        return obstacle(catalog, catalog.lastRecords());
    }

    /** @param records as the session that stores the code sees them */
    @Nullable
    String obstacle(Catalog catalog, Records records) throws SQLException {
        Layout layout = catalog.layout();
        for (TableInCode use : uses) {
            String name = use.table().name();
            if (layout.isLogicalSchema(use.table().qualifier())
                    && View.find(records, layout, name) != null
                    && View.needsDriver(name, records, layout)) {
                return "it would see the view " + name + " with only one node's rows";
            }
        }
        return obstacle(layout, catalog::isManaged);
    }

    /** By the tables alone, which need not exist yet. */
    @Nullable
    String obstacle(Layout layout, Predicate<String> managed) throws SQLException {
        if (PresenceDialect.of(layout.dialect()).releasesSeat(this::contains)) {
            return "it would release all of its connection's locks, among them the one by which schema changes find that connection";
        }
        if (contains("SHOW", "CREATE", "TRIGGER")) {
            return "it would show a trigger as one shard has it";
        }
        for (TableInCode use : uses) {
            List<TableLayout> tables = new ArrayList<>(listedElsewhere(use, layout));
            if (layout.isLogicalSchema(use.table().qualifier())) {
                TableLayout owner = layout.ownerOf(use.table().name());
                tables.add(owner != null ? owner : layout.of(use.table().name()));
            }
            for (TableLayout table : tables) {
                TableConfig config = table.config();
                if (table.isSharded()) {
                    return "it would see one shard of " + table.name();
                } else if (!table.nodes().contains(layout.defaultNode())) {
                    return table.name() + " is not on the default node, where it would run";
                } else if (config.softDelete() != null || !config.offload().isEmpty()) {
                    return "it would see the rows of " + table.name() + " as they are stored, past the table's options";
                } else if (use.writes() && managed.test(table.name())) {
                    return "it would write to " + table.name()
                            + " without the driver, which keeps that table's copies and keys";
                }
            }
        }
        return null;
    }

    /** Why this cannot be the code of a trigger on a table whose rows the driver keeps, or null if it can. */
    @Nullable
    String obstacleAsTrigger(Table table) {
        return obstacleAsTrigger(table, table.ties());
    }

    @Nullable
    String obstacleAsTrigger(Table table, List<ForeignKey> ties) {
        return obstacleAsTrigger(table, ties, table.uniqueKeys().stream().anyMatch(key -> key.indexTable() != null));
    }

    /** For a table that is yet to get these keys, and index tables if {@code indexed}. */
    @Nullable
    String obstacleAsTrigger(Table table, List<ForeignKey> ties, boolean indexed) {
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
        for (ForeignKey key : Each.filter(ties, each -> !each.real())) {
            List<String> columns = new ArrayList<>(key.child().equals(table.name()) ? key.childColumns() : List.of());
            columns.addAll(key.parent().equals(table.name()) ? key.parentColumns() : List.of());
            String column = Each.find(columns, this::assigns);
            if (column != null) {
                return "it assigns " + column + ", which would escape the foreign key " + key.name()
                        + " that the driver enforces";
            }
        }
        return indexed && (contains("RETURN", "NULL") || contains("RETURN", "OLD")) && !contains("RAISE")
                ? "it can skip a row that the driver has entered in an index table"
                : null;
    }

    private static List<String> keptColumns(Table table) {
        List<String> columns =
                new ArrayList<>(table.isSharded() ? List.of(table.key().name()) : List.of());
        for (UniqueKey key : table.uniqueKeys()) {
            if (table.needsIndexTable(key)) {
                key.entryColumns(table.key()).stream().map(Column::name).forEach(columns::add);
            }
        }
        return columns;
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
