package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Adoption;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Namespace;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A statement, and what reading it needs to know of the cluster. */
record DdlContext(Tokens tokens, Catalog catalog, Databases databases, Records records, Namespace namespace) {
    Layout layout() {
        return catalog.layout();
    }

    boolean has(Feature trait) {
        return layout().has(trait);
    }

    /** Whether the name, of something that exists, is in the logical database. */
    boolean isLogical(Name name) throws SQLException {
        return namespace.isLogical(name.qualifier(), name.name())
                || namespace.listedElsewhere(name.qualifier(), name.name()) != null;
    }

    /** How a name that {@link #isLogical} is filed. */
    String filed(Name name) throws SQLException {
        return Objects.requireNonNullElse(namespace.filedElsewhere(name.qualifier(), name.name()), name.name());
    }

    /** Whether what the statement makes under this name is temporary. */
    boolean makesTemporary(Name name) {
        Span head = new Span(0, name.span().from());
        return name.qualifier().equals(List.of("pg_temp"))
                || tokens.find(head, "TEMPORARY") >= 0
                || tokens.find(head, "TEMP") >= 0;
    }

    /** Refuses a new object that statements would take for a table of the driver's, or that would hide one. */
    void requireFree(@Nullable Name name, String kind) throws SQLException {
        if (name == null || !tokens.isAny(0, "CREATE", "SELECT", "WITH")) {
            return;
        }
        boolean temporary = makesTemporary(name);
        TableLayout table = temporary ? knownInLogicalSchema(name) : knownAsNew(name);
        if (table == null && temporary && isView(name.name())) {
            table = layout().of(name.name());
        }
        if (table != null && (temporary || !table.isLocal())) {
            throw Errors.refused(
                    "A %s cannot be called %s, as statements would still go to the table of that name. Use another name."
                            .formatted(temporary ? "temporary " + kind : kind, table.name()));
        }
    }

    /** Whether a view of this name is recorded. */
    boolean isView(String name) {
        return View.find(records, layout(), name) != null;
    }

    /** Null if the table is nothing to the driver, so that the default node can be left to deal with it. */
    @Nullable
    TableLayout known(@Nullable Name name) throws SQLException {
        String filed = name == null ? null : namespace.filedElsewhere(name.qualifier(), name.name());
        if (filed != null) {
            return knownUnlessReserved(filed);
        }
        return name != null && isLogical(name) ? knownInLogicalSchema(name) : null;
    }

    /** As {@link #known}, for the name of something that is being made. */
    @Nullable
    TableLayout knownAsNew(Name name) throws SQLException {
        String filed = namespace.madeElsewhere(name.qualifier(), name.name());
        if (filed != null) {
            return knownUnlessReserved(filed);
        }
        return namespace.createsInLogicalSchema(name.qualifier()) ? knownInLogicalSchema(name) : null;
    }

    /** As {@link #known}, for a name that is known to be in the logical database. */
    @Nullable
    TableLayout knownInLogicalSchema(Name name) throws SQLException {
        if (layout().otherSchemas().schemaOf(name.name()) != null) {
            throw Errors.refused(
                    "The name \"%s\" would be taken for that of a table in another schema. Use another name."
                            .formatted(name.name()));
        }
        return knownUnlessReserved(name.name());
    }

    @Nullable
    TableLayout knownUnlessReserved(String filed) throws SQLException {
        TableLayout table = known(filed);
        if (table == null && tokens.isAny(0, "CREATE", "ALTER", "DROP", "RENAME", "TRUNCATE")) {
            requireNotReserved(filed);
        }
        return table;
    }

    private void requireNotReserved(String name) throws SQLException {
        TableLayout owner = layout().ownerOf(name);
        if (owner != null) {
            throw Errors.refused("%s is the name of a part of %s. Change that table, or use another name."
                    .formatted(name, owner.name()));
        }
        if (catalog.isInternal(name)) {
            throw Errors.refused("Names that start with shard_ are kept for the driver's own tables. To use " + name
                    + " all the same, list it under tables with its node.");
        }
    }

    @Nullable
    TableLayout known(String name) {
        Layout layout = layout();
        if (layout.configured(name) != null || records.hasTable(name)) {
            return layout.of(name);
        }
        return records.foreignKeys().stream()
                .map(key -> layout.syntax().sameTable(key.child(), name) ? key.child() : key.parent())
                .filter(table -> layout.syntax().sameTable(table, name))
                .findFirst()
                .map(layout::of)
                .orElse(null);
    }

    /** As {@link #known}, but also null for a table that does not exist: the default node has the error for that. */
    @Nullable
    TableLayout existing(@Nullable Name name) throws SQLException {
        TableLayout table = known(name);
        return table != null && exists(table) ? table : null;
    }

    boolean exists(TableLayout table) throws SQLException {
        boolean recorded = records.hasTable(table.name());
        if (!recorded && !table.isLocal()) {
            // Shards that were made without the driver have no model shard until they are adopted.
            Adoption.adoptIfThere(catalog, table);
        }
        LayoutRecord.require(table, records);
        return !records.isHalfMade(table.name()) && databases.exists(table.model());
    }
}
