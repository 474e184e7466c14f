package io.shardjdbc.internal.policy;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.sql.Blocks;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.SelectItems;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rewriting of one statement. Additions after one token appear in the order in which they are made, so the work goes
 * from the inside out: an assignment's guard, then further assignments, then WHERE.
 */
final class PolicyRewrite {
    private final Tokens tokens;
    private final Catalog catalog;
    private final NodeAccess access;
    private final Edits edits;
    private final boolean withDeleted;

    PolicyRewrite(Tokens tokens, boolean withDeleted, Catalog catalog, NodeAccess access) {
        this.tokens = tokens;
        this.catalog = catalog;
        this.access = access;
        this.edits = new Edits(tokens);
        this.withDeleted = withDeleted;
    }

    String text() throws SQLException, UnreadableException {
        Outline statement = tokens.parsed().outline();
        GuardedWrites writes = new GuardedWrites(tokens, edits, withDeleted);
        LiveRows live = new LiveRows(tokens, edits);
        List<Span> filtered = new ArrayList<>();
        for (Blocks.Block block : tokens.parsed().blocks()) {
            List<TableMention> uses = new ArrayList<>();
            for (From.Named named : block.tables()) {
                uses.add(use(named));
            }
            Change change = statement instanceof Change own && own.rows().equals(block.select()) ? own : null;
            if (change == null && !withDeleted && live.filter(block.select(), uses)) {
                filtered.add(block.select().span());
            } else if (change != null) {
                change(change, uses, writes, live);
            }
        }
        if (statement instanceof Insert insert) {
            writes.insert(insert, use(insert.target()));
        }
        keepLabels(filtered);
        return edits.apply();
    }

    private void change(Change change, List<TableMention> uses, GuardedWrites writes, LiveRows live)
            throws SQLException {
        List<String> conditions = withDeleted ? List.of() : live.conditions(change, uses);
        writes.change(change, uses);
        live.addToWhere(change.rows().where(), change.rows().where().from() - 1, conditions);
    }

    private TableMention use(From.Named named) throws SQLException {
        Table table = table(named);
        boolean governed = table != null && Policy.isSetIn(table.config());
        return new TableMention(
                tokens, named, table, table != null && governed ? new Policy(table, tokens.syntax()) : null);
    }

    private @Nullable Table table(From.Named named) throws SQLException {
        return catalog.layout().isLogicalSchema(named.qualifier()) ? catalog.table(named.name(), access) : null;
    }

    /** A subquery in a select list keeps the label that its text gave it. */
    private void keepLabels(List<Span> filtered) {
        if (!tokens.has(Feature.LABELS_BY_TEXT)) {
            return;
        }
        for (Span item : SelectItems.of(tokens)) {
            if (SelectItems.lacksAlias(tokens, item) && filtered.stream().anyMatch(item::contains)) {
                SelectItems.labelByText(tokens, item, edits);
            }
        }
    }
}
