package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.Inspector.Code;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.schema.CodeForecast;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The SQL that the default node runs by itself, and what it names. Tables and views go by the {@link Layout#key} of their names there.
 *
 * @param views those of the default schema, with an empty text if the account may not read it
 * @param programs routines, triggers, events and rules
 */
record NodeCode(Layout layout, List<Code> views, List<Code> programs) {
    static NodeCode read(BulkConnections bulk, Layout layout) throws SQLException {
        List<Code> code = new ArrayList<>(bulk.databases().inspect(layout.defaultNode(), Inspector::code));
        for (SchemaObject object : StoredObjects.of(layout.defaultNode(), bulk).ofSchema()) {
            if (List.of("event", "rule").contains(object.kind())) {
                code.add(new Code(object.kind(), object.name(), object.subject(), object.creation()));
            }
        }
        return new NodeCode(
                layout,
                Each.filter(code, each -> each.kind().equals(SchemaObject.VIEW)),
                Each.filter(code, each -> !each.kind().equals(SchemaObject.VIEW)));
    }

    /** Empty for a table that is not the logical database's. */
    static String key(Layout layout, List<String> qualifier, String name) throws SQLException {
        if (layout.isLogicalSchema(qualifier)) {
            return layout.key(name);
        }
        String schema = qualifier.get(qualifier.size() - 1);
        return layout.otherSchemas().contains(schema)
                ? layout.key(layout.otherSchemas().filed(schema, name))
                : "";
    }

    /** The tables, and the views that read them, also through other views. */
    Set<String> withViews(Collection<String> tables) throws SQLException {
        Set<String> names = new HashSet<>(Each.map(tables, layout::key));
        Map<Code, List<String>> open = new HashMap<>();
        for (Code view : names.isEmpty() ? List.<Code>of() : views) {
            open.put(view, named(view, false));
        }
        while (true) {
            List<Code> readers =
                    Each.filter(open.keySet(), view -> Each.any(open.getOrDefault(view, List.of()), names::contains));
            if (readers.isEmpty()) {
                return names;
            }
            readers.forEach(open::remove);
            names.addAll(Each.map(readers, view -> layout.key(view.name())));
        }
    }

    /** The tables and views that the code names, or only those that it writes. */
    List<String> named(Code code, boolean written) throws SQLException {
        return Each.map(
                Each.filter(CodeForecast.tablesIn(code.text(), layout.syntax()), use -> use.writes() || !written),
                use -> key(layout, use.table().qualifier(), use.table().name()));
    }
}
