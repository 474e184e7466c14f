package io.shardjdbc.plan.bind;

import io.shardjdbc.sql.From;
import io.shardjdbc.sql.Select;
import java.util.ArrayList;
import java.util.List;

/** A query block with its sources. Compares by identity. */
public final class Block {
    final Select select;
    final List<Source> sources = new ArrayList<>();
    final List<From.Join> joins = new ArrayList<>();

    Block(Select select) {
        this.select = select;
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
    @SuppressWarnings("ReferenceEquality") // Comparing the records would walk whole subqueries.
    public Source source(From item) {
        for (Source source : sources) {
            if (source.item == item) {
                return source;
            }
        }
        throw new IllegalArgumentException("Not an item of this block");
    }

    public List<Source> under(From item) {
        List<Source> found = new ArrayList<>();
        collect(item, false, found);
        return found;
    }

    /** The sources that no outer join within the item can replace by NULLs. */
    public List<Source> preservedUnder(From item) {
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
        if (!onlyPreserved || join.type() == From.Type.INNER || join.type() == From.Type.LEFT) {
            collect(join.left(), onlyPreserved, found);
        }
        if (!onlyPreserved || join.type() == From.Type.INNER || join.type() == From.Type.RIGHT) {
            collect(join.right(), onlyPreserved, found);
        }
    }
}
