package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.ForeignKeys;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.TableDefinition;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes back a change that some shards accepted and one rejected, as when a new unique key meets a duplicate, so that the
 * statement fails as a whole where DDL is not transactional too. Values that a change has discarded cannot be brought back.
 *
 * @param definitions of each physical table, before the change
 */
record Undo(Databases databases, Table before, Map<Shard, TableDefinition> definitions) {

    /** Returns false, having changed nothing, if the change cannot be taken back. */
    boolean run() throws SQLException {
        List<DdlStep> steps = new ArrayList<>();
        for (Map.Entry<Shard, TableDefinition> shard : definitions.entrySet()) {
            List<String> statements = statements(shard.getKey(), shard.getValue());
            if (statements == null) {
                return false;
            }
            statements.forEach(sql -> steps.add(new DdlStep(shard.getKey().node(), sql)));
        }
        for (DdlStep step : steps) {
            databases.execute(step.node(), step.sql());
        }
        restoreForeignKeys();
        List<String> added = new ArrayList<>(databases.records().indexTables(before.name()));
        before.uniqueKeys().forEach(key -> added.removeIf(key::isIndexedBy));
        new IndexTables(databases).drop(added);
        return true;
    }

    private @Nullable List<String> statements(Shard shard, TableDefinition original) throws SQLException {
        Layout layout = databases.layout();
        TableDefinition current = databases.definition(shard, false);
        List<TablePart> earlier = original.parts();
        List<TablePart> now = current.parts();
        if (!current.hasSameOptions(original) || !columnsOf(now, earlier).equals(columnsOf(earlier, earlier))) {
            return null;
        }
        List<String> statements = new ArrayList<>();
        String table = shard.qualifiedName();
        // Keys go before the indexes and columns that they rest on.
        for (int i = now.size() - 1; i >= 0; i--) {
            TablePart part = now.get(i);
            String name = layout.syntax().quote(part.name());
            TablePart old = sameName(earlier, part);
            if (part.kind() == PartKind.COLUMN && old != null && !old.equals(part)) {
                String restoration = layout.ddl().restoreColumn(table, name, old, part);
                if (restoration == null) {
                    return null;
                }
                statements.add(restoration);
            } else if (part.kind() != PartKind.SETTING && !earlier.contains(part)) {
                String drop = layout.ddl()
                        .dropPart(
                                table,
                                part.kind(),
                                name,
                                layout.qualified(shard.node(), before.layout().beside(part.name())));
                statements.add(part.kind() == PartKind.FOREIGN_KEY ? 0 : statements.size(), drop);
            }
        }
        for (TablePart part : earlier) {
            if (part.isNamedObject() && part.kind() != PartKind.FOREIGN_KEY && !now.contains(part)) {
                String sql = part.sql(layout.syntax().quote(part.name()), table);
                statements.add(part.inline() ? "ALTER TABLE " + table + " ADD " + sql : sql);
            }
        }
        return statements;
    }

    /** The names, in their order, of those columns that {@code among} has too. */
    private static List<String> columnsOf(List<TablePart> parts, List<TablePart> among) {
        return parts.stream()
                .filter(part -> part.kind() == PartKind.COLUMN && sameName(among, part) != null)
                .map(TablePart::name)
                .toList();
    }

    private static @Nullable TablePart sameName(List<TablePart> parts, TablePart wanted) {
        return Each.find(
                parts, part -> part.kind() == wanted.kind() && part.name().equals(wanted.name()));
    }

    private void restoreForeignKeys() throws SQLException {
        for (ForeignKey key : databases.records().foreignKeysOf(before.name())) {
            if (!before.foreignKeys().contains(key)) {
                databases.store().remove(key);
            }
        }
        for (ForeignKey key : before.foreignKeys()) {
            if (key.real()) {
                new ForeignKeys(databases).addReal(key, "");
            }
            databases.store().put(key);
        }
    }
}
