package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.ErrorNames;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.TableDefinition;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Tries an alteration on an empty copy of the table. That tells what the table would become, without a second
 * implementation of ALTER TABLE, and in time to refuse it.
 */
record AlterationTrial(RunningDdl change, Alteration alteration, Table before) {

    /** Returns the table as it will be. */
    Table run() throws SQLException {
        requireKeyKept();
        requireOffloadedKept();
        Table after = onDraft();
        if (before.isSharded() && !placesAlike(after) && change.databases.hasRows(before.layout())) {
            throw misplaces("change the type, collation or values of");
        }
        if (before.isSharded() && before.key().nullable() && !after.key().nullable() && mayReplaceNullKeys()) {
            throw misplaces("replace the NULLs in");
        }
        for (String name : before.config().offload()) {
            Column old = before.configuredColumn(name);
            Column now = after.configuredColumn(name);
            if (old != null && now != null && !old.type().equals(now.type())) {
                throw offloaded(name);
            }
        }
        requireNoNewNumbering(after);
        return after;
    }

    private Table onDraft() throws SQLException {
        Databases databases = change.databases;
        TableLayout table = before.layout();
        Shard draft = change.layout.draft(table, change.layout.defaultNode());
        TableDefinition definition =
                databases.definition(table.model(), true).only(part -> part.inline() || part.kind() == PartKind.INDEX);
        databases.drop(draft);
        try {
            databases.execute(
                    draft.node(),
                    definition.create(draft.qualifiedName(), databases.names(table, table.model(), draft)));
            databases.execute(draft.node(), Objects.requireNonNull(alteration.statementOnDraft(databases, draft)));
            Table after = Objects.requireNonNull(new TableAssembler(databases).read(table, draft, change.records()));
            databases.drop(draft);
            return after;
        } catch (SQLException e) {
            if (!change.atomic) {
                databases.drop(draft);
            }
            if (SqlState.isRefusal(e)) {
                throw Errors.refused(String.valueOf(e.getMessage()));
            }
            throw ErrorNames.reworded(
                    e,
                    message -> message.replace("_" + draft.bareName(), "").replace(draft.bareName(), table.bareName()));
        }
    }

    private Stream<String> goneColumns() {
        return Stream.concat(alteration.droppedColumns.stream(), alteration.renamedColumns.keySet().stream());
    }

    private void requireKeyKept() throws SQLException {
        if (before.isSharded() && goneColumns().anyMatch(name -> before.key().equals(before.column(name)))) {
            throw misplaces("drop or rename");
        }
    }

    private void requireOffloadedKept() throws SQLException {
        for (String name : before.config().offload()) {
            if (Stream.concat(goneColumns(), alteration.recomputedColumns.stream())
                    .anyMatch(name::equalsIgnoreCase)) {
                throw offloaded(name);
            }
        }
    }

    private SQLException offloaded(String column) {
        return Errors.refused(
                "Cannot change %s.%s while its values are offloaded. Run shard offload --back, then remove the option."
                        .formatted(before.name(), column));
    }

    private SQLException misplaces(String what) {
        return Errors.refused(
                ("Cannot %s %s, the shard key of %s: rows would no longer be where the rule looks for them."
                                + " Move them to another key with shard reshard.")
                        .formatted(what, before.key().name(), before.name()));
    }

    /** Whether every key that the column can hold keeps its value and its shard. */
    private boolean placesAlike(Table after) {
        ColumnType old = before.key().type();
        ColumnType now = after.key().type();
        boolean holdsAll = switch (old.kind()) {
            case INTEGER ->
                old.unsigned() == now.unsigned()
                        ? now.length() >= old.length()
                        : old.unsigned() && now.length() > old.length();
            case ENUM -> now.sql().startsWith(old.sql().substring(0, old.sql().length() - 1));
            // A fixed-length value is padded, and so changes with the length.
            case BINARY -> old.equals(now) || (now.sql().contains("var") && now.length() >= old.length());
            default ->
                (now.length() == 0 || (old.length() > 0 && now.length() >= old.length()))
                        && (now.scale() >= old.scale() || now.scale() < 0);
        };
        return old.kind() == now.kind()
                && holdsAll
                && before.rule().equals(after.rule())
                && alteration.recomputedColumns.stream()
                        .noneMatch(name -> before.key().equals(before.column(name)));
    }

    /** Outside strict mode, MySQL gives them a value when the column becomes NOT NULL. */
    private boolean mayReplaceNullKeys() throws SQLException {
        String key = change.layout.syntax().quote(before.key().name());
        return change.layout.has(Feature.FILLS_IN_MISSING_VALUES) && hasRowsWhere(key + " IS NULL");
    }

    private boolean hasRowsWhere(String condition) throws SQLException {
        for (Shard shard : change.databases.withRows(before.layout())) {
            String sql = "SELECT 1 FROM %s WHERE %s LIMIT 1".formatted(shard.qualifiedName(), condition);
            if (change.on(shard.node(), connection -> Queries.any(connection, sql))) {
                return true;
            }
        }
        return false;
    }

    /** Each shard would number its rows from 1. */
    private void requireNoNewNumbering(Table after) throws SQLException {
        for (TableShape.ColumnShape field : after.shape().fields()) {
            boolean numbered = field.counter() != null || isFromSequence(field.name());
            if (numbered && !before.layout().isLocal() && hasRowsToNumber(field.name())) {
                throw Errors.refused(
                        ("Cannot number the existing rows of %s in %s, since each shard would count by itself."
                                        + " Add a plain column, fill it with UPDATE, then make it draw ids.")
                                .formatted(before.name(), field.name()));
            }
        }
    }

    private boolean isFromSequence(String column) {
        return isNew(column) && alteration.elements.fromSequence.contains(column);
    }

    /** A column that is dropped or renamed, and then added again, has lost its values. */
    private boolean isNew(String column) {
        return before.column(column) == null
                || goneColumns()
                        .anyMatch(gone -> change.layout.syntax().sameColumn(gone, column)
                                && !column.equalsIgnoreCase(alteration.renamedColumns.get(gone)));
    }

    private boolean hasRowsToNumber(String name) throws SQLException {
        String oldName = alteration.renamedColumns.keySet().stream()
                .filter(old -> name.equals(alteration.renamedColumns.get(old)))
                .findFirst()
                .orElse(name);
        Column old = before.column(oldName);
        if (old == null || (oldName.equals(name) && isNew(name))) {
            return change.databases.hasRows(before.layout());
        }
        // A column that becomes AUTO_INCREMENT has its NULLs and zeros numbered.
        if (!change.layout.syntax().has(Feature.AUTO_INCREMENT)
                || before.shape().fields().get(old.position()).counter() != null) {
            return false;
        }
        return hasRowsWhere("COALESCE(" + change.layout.syntax().quote(old.name()) + ", 0) = 0");
    }
}
