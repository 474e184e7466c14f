package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Select;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A query block with its sources. Compares by identity. */
public final class Block {
    final Select select;
    final List<Source> sources = new ArrayList<>();
    final List<From.Join> joins = new ArrayList<>();

    private final IdentityHashMap<From, Source> byItem = new IdentityHashMap<>();

    /** Whether it stands inside another query, whose names it may use. */
    final boolean nested;

    /** The position among the statement's blocks. */
    final int index;

    /** The derived table that it is all of, if so. */
    @Nullable
    Source derived;

    Block(Select select, int index, boolean nested) {
        this.select = select;
        this.index = index;
        this.nested = nested;
    }

    void add(Source source) {
        sources.add(source);
        byItem.put(source.item, source);
    }

    public Select select() {
        return select;
    }

    public List<Source> sources() {
        return sources;
    }

    /** Inner ones first. */
    public List<From.Join> joins() {
        return joins;
    }

    /** Whether a join makes one column of two, by USING or NATURAL. */
    public boolean mergesColumns() {
        return joins.stream().anyMatch(join -> join.natural() || !join.using().isEmpty());
    }

    /** The source of an item that is not a join. */
    public Source source(From item) {
        return Objects.requireNonNull(byItem.get(item), "not an item of this block");
    }

    /** Whether the token is in a clause that can use the select list's aliases. */
    boolean seesAliasesAt(int token) {
        return select.groupBy().contains(token)
                || select.having().contains(token)
                || select.windows().contains(token)
                || select.tail().span().contains(token);
    }

    public List<Source> under(From item) {
        List<Source> found = new ArrayList<>();
        collect(item, false, found);
        return found;
    }

    /** The sources that no outer join within the item can replace by NULLs. */
    List<Source> preservedUnder(From item) {
        List<Source> found = new ArrayList<>();
        collect(item, true, found);
        return found;
    }

    public List<Source> preserved() {
        From from = select.from();
        return from == null ? List.of() : preservedUnder(from);
    }

    private void collect(From item, boolean onlyPreserved, List<Source> found) {
        if (!(item instanceof From.Join join)) {
            found.add(source(item));
            return;
        }
        if (!onlyPreserved || join.type() == From.JoinType.INNER || join.type() == From.JoinType.LEFT) {
            collect(join.left(), onlyPreserved, found);
        }
        if (!onlyPreserved || join.type() == From.JoinType.INNER || join.type() == From.JoinType.RIGHT) {
            collect(join.right(), onlyPreserved, found);
        }
    }
}
