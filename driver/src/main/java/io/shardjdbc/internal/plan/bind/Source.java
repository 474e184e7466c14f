package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Query;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One mention of a table, derived table or function in a FROM clause. Compares by identity. */
public final class Source {
    final From item;
    final Block block;
    final String name;

    @Nullable
    Table table;

    int index = -1;

    /** The query of a derived table or common table expression, and the column names that override its own. */
    @Nullable
    Query query;

    List<String> renamed = List.of();

    /** Whether other sources read the same common table expression, so that this one's conditions do not bind it. */
    boolean shared;

    Source(From item, Block block, String name) {
        this.item = item;
        this.block = block;
        this.name = name;
    }

    /** The alias, or else the table's name. */
    public String name() {
        return name;
    }

    public Block block() {
        return block;
    }

    public boolean isTable() {
        return table != null;
    }

    public boolean isSharded() {
        return table != null && table.isSharded();
    }

    /** Whether it is a whole table with no copy. Only if {@link #isTable}. */
    public boolean hasOnePlace() {
        return !isSharded() && table().nodes().size() == 1;
    }

    /** Only if {@link #isTable}. */
    public boolean hasCopies() {
        return table().isBroadcast() && table().nodes().size() > 1;
    }

    /** Whether it reads a common table expression that is read elsewhere too. */
    public boolean isShared() {
        return shared;
    }

    /** A name that only the default node can know. */
    public boolean isForeign() {
        return item instanceof From.Named && table == null && query == null;
    }

    /** Only if {@link #isTable}. */
    public Table table() {
        return Objects.requireNonNull(table, name);
    }

    /** Only if {@link #isTable}. */
    public From.Named mention() {
        return (From.Named) item;
    }

    /** The position among the statement's tables. */
    public int index() {
        return index;
    }

    public Ref ref(Column column) {
        return new Ref(this, column.name());
    }

    public Ref key() {
        return ref(table().key());
    }

    @Override
    public String toString() {
        return name;
    }
}
