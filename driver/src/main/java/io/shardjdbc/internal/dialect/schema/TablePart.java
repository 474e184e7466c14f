package io.shardjdbc.internal.dialect.schema;

import org.jspecify.annotations.Nullable;

/**
 * One piece of a table's definition, with gaps for its own name and the table's, so that it can be made again on another
 * table. Parts of two tables that have the same {@code template} are the same thing under different names.
 *
 * @param inline an element of {@code CREATE TABLE (...)}; otherwise a statement of its own
 * @param sqlMode what a MySQL trigger was written in, and runs in
 */
public record TablePart(
        PartKind kind,
        String name,
        String template,
        boolean inline,
        @Nullable String sqlMode) {
    // No database prints a NUL in a definition.
    static final String NAME = "\0name\0";
    static final String TABLE = "\0table\0";

    /** A {@code KEY} is a constraint that has an index; a {@code SETTING} is a comment, grant or policy. */
    public enum PartKind {
        COLUMN,
        KEY,
        CHECK,
        FOREIGN_KEY,
        INDEX,
        TRIGGER,
        SETTING
    }

    TablePart(PartKind kind, String name, String template, boolean inline) {
        this(kind, name, template, inline, null);
    }

    static TablePart column(String name, String declaration) {
        return new TablePart(PartKind.COLUMN, name, NAME + " " + declaration, true);
    }

    static TablePart constraint(PartKind kind, String name, String definition) {
        return new TablePart(kind, name, "CONSTRAINT " + NAME + " " + definition, true);
    }

    /** @param tail what follows the table's name */
    static TablePart index(String name, boolean unique, String tail) {
        String verb = unique ? "CREATE UNIQUE INDEX " : "CREATE INDEX ";
        return new TablePart(PartKind.INDEX, name, verb + NAME + " ON " + TABLE + tail, false);
    }

    static TablePart setting(String statement) {
        return new TablePart(PartKind.SETTING, "", statement, false);
    }

    /** Whether statements such as {@code DROP CONSTRAINT} and {@code DROP INDEX} can name it. */
    public boolean isNamedObject() {
        return kind != PartKind.COLUMN && kind != PartKind.SETTING;
    }

    public String sql(String quotedName, String quotedTable) {
        return template.replace(NAME, quotedName).replace(TABLE, quotedTable);
    }
}
