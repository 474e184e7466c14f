package io.shardjdbc.internal.policy;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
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

/**
 * The rewriting of one statement. Additions after one token appear in the order in which they are made, so the work goes
 * from the inside out: an assignment's guard, then further assignments, then WHERE.
 */
record PolicyRewrite(Tokens tokens, Edits edits, boolean withDeleted, Catalog catalog, NodeAccess access) {
    String text() throws SQLException, UnreadableException {
        Outline statement = tokens.parsed().outline();
        GuardedWrites writes = new GuardedWrites(tokens, edits, withDeleted);
        LiveRows live = new LiveRows(tokens, edits);
        List<Span> filtered = new ArrayList<>();
        for (Blocks.BlockTables block : tokens.parsed().blocks()) {
            List<TableMention> uses = Each.map(block.tables(), this::use);
            if (statement instanceof Change change && change.rows().equals(block.select())) {
                List<String> conditions = withDeleted ? List.of() : live.conditions(change, uses);
                writes.change(change, uses);
                live.addToWhere(change.rows().where(), change.rows().where().from() - 1, conditions);
            } else if (!withDeleted && live.filter(block.select(), uses)) {
                filtered.add(block.select().span());
            }
        }
        if (statement instanceof Insert insert) {
            writes.insert(insert, use(insert.target()));
        }
        keepLabels(filtered);
        return edits.apply();
    }

    private TableMention use(From.Named named) throws SQLException {
        Table table = catalog.layout().isLogicalSchema(named.qualifier()) ? catalog.table(named.name(), access) : null;
        Policy policy = table != null && Policy.isSetIn(table.config()) ? new Policy(table, tokens.syntax()) : null;
        return new TableMention(tokens, named, table, policy);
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
