package io.shardjdbc.internal.server.config;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.View;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Tells whose a view of managed tables is. Schemas may share their default node's database, where the real views are, but
 * each keeps records of its own views.
 *
 * @param neighbours of the other schemas in that database
 * @param foreignTables in lower case
 */
public record SchemaViews(Catalog own, List<Catalog> neighbours, Set<String> foreignTables) {
    public boolean isOwn(String name) throws SQLException {
        return find(own, name) != null && !isForeign(name);
    }

    /** Also true for one that reads another schema's table or view. */
    public boolean isForeign(String name) throws SQLException {
        if (neighbours.isEmpty()) {
            return false;
        }
        Set<String> seen = new HashSet<>(Set.of(name));
        for (Deque<String> open = new ArrayDeque<>(seen); !open.isEmpty(); ) {
            String next = open.pop();
            View view = find(own, next);
            if (view != null) {
                view.tables().stream().filter(seen::add).forEach(open::add);
            } else if (foreignTables.contains(next.toLowerCase(Locale.ROOT)) || isNeighbours(next)) {
                return true;
            }
        }
        return false;
    }

    private boolean isNeighbours(String name) throws SQLException {
        for (Catalog neighbour : neighbours) {
            if (find(neighbour, name) != null) {
                return true;
            }
        }
        return false;
    }

    /** In lower case. */
    public Set<String> names(boolean foreign) throws SQLException {
        List<Catalog> all = new ArrayList<>(neighbours);
        all.add(own);
        Set<String> names = new TreeSet<>();
        for (Catalog catalog : all) {
            for (String name : records(catalog).all(Records.RecordKind.VIEW).keySet()) {
                if (isForeign(name) == foreign) {
                    names.add(name.toLowerCase(Locale.ROOT));
                }
            }
        }
        return names;
    }

    private static @Nullable View find(Catalog catalog, String name) throws SQLException {
        View view = View.find(records(catalog), catalog.layout(), name);
        return view != null || !catalog.isManaged(name) || catalog.layout().configured(name) != null
                ? view
                // The name is fenced, as it is from before the view exists until its record is known.
                : View.find(catalog.committedRecords(), catalog.layout(), name);
    }

    private static Records records(Catalog catalog) throws SQLException {
        // Reads them again if they are out of date.
        catalog.version();
        return catalog.lastRecords();
    }
}
