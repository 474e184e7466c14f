package io.shardjdbc.it.random;

import java.util.List;
import java.util.stream.Collectors;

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

    String create() {
        return columns.stream()
                .map(column -> column.name() + " " + column.declaration())
                .collect(Collectors.joining(
                        ", ",
                        "CREATE TABLE " + name + " (",
                        primaryKey.isEmpty() ? ")" : ", PRIMARY KEY (" + primaryKey + "))"));
    }
}
