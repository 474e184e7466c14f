package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.rules.TextFold;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The DDL that PostgreSQL and H2 spell alike. */
interface StandardSchema extends SchemaDialect {
    /** From the most exact to the least. */
    List<Kind> NUMBERS = List.of(Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT, Kind.DOUBLE);

    @Override
    default String renameTable(String table, String newName) {
        return "ALTER TABLE " + table + " RENAME TO " + newName;
    }

    @Override
    default @Nullable String renamePart(
            String table, PartKind kind, String name, String qualifiedName, String newName) {
        return switch (kind) {
            case INDEX -> "ALTER INDEX " + qualifiedName + " RENAME TO " + newName;
            case TRIGGER -> null;
            default -> "ALTER TABLE " + table + " RENAME CONSTRAINT " + name + " TO " + newName;
        };
    }

    @Override
    default String dropPart(String table, PartKind kind, String name, String qualifiedName) {
        return switch (kind) {
            case INDEX -> "DROP INDEX " + qualifiedName;
            case TRIGGER -> "DROP TRIGGER " + name + " ON " + table;
            case COLUMN -> "ALTER TABLE " + table + " DROP COLUMN " + name;
            default -> "ALTER TABLE " + table + " DROP CONSTRAINT " + name;
        };
    }

    @Override
    default @Nullable String restoreColumn(String table, String column, TablePart earlier, TablePart now) {
        boolean onlyMadeNotNull = now.template().equals(earlier.template().replaceFirst(" NULL$", "") + " NOT NULL");
        return onlyMadeNotNull ? "ALTER TABLE " + table + " ALTER COLUMN " + column + " DROP NOT NULL" : null;
    }

    @Override
    default String ownTableOptions() {
        return "";
    }

    @Override
    default ForeignKey.KeyAction defaultAction() {
        return ForeignKey.KeyAction.NO_ACTION;
    }

    @Override
    default Optional<TextFold> textFold(String collation, boolean customEquality) {
        return customEquality ? Optional.empty() : Optional.of(TextFold.STANDARD);
    }

    static boolean areAlike(Kind one, Kind other) {
        return one == other || (one.isDated() && other.isDated());
    }
}
