package io.shardjdbc.it.random;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A random table. Its first column is {@code id}, which differs from row to row even where no key says so.
 *
 * @param key the column that places rows, if the table is sharded
 * @param layout its entry in the configuration; empty for a table that is not listed
 */
record Table(String name, List<Column> columns, Column key, String primaryKey, String layout) {
    record Column(String name, Type type, String declaration) {
        boolean nullable() {
            return !declaration.contains("NOT NULL");
        }

        boolean unique() {
            return declaration.contains("UNIQUE");
        }

        boolean isIdentity() {
            return declaration.contains("IDENTITY");
        }

        boolean hasDefault() {
            return declaration.contains("DEFAULT");
        }
    }

    Column id() {
        return columns.get(0);
    }

    boolean isBroadcast() {
        return layout.contains("broadcast");
    }

    /** If so it has one more column, {@code gone}, which statements leave alone. */
    boolean deletesSoftly() {
        return layout.contains("soft-delete");
    }

    String columnNames() {
        return columns.stream().map(Column::name).collect(Collectors.joining(", "));
    }

    String create() {
        return Stream.concat(
                        columns.stream().map(column -> column.name() + " " + column.declaration()),
                        deletesSoftly() ? Stream.of("gone INT") : Stream.empty())
                .collect(Collectors.joining(
                        ", ",
                        "CREATE TABLE " + name + " (",
                        primaryKey.isEmpty() ? ")" : ", PRIMARY KEY (" + primaryKey + "))"));
    }
}
