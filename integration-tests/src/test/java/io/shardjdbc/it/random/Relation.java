package io.shardjdbc.it.random;

import java.util.List;

/**
 * What FROM can name: a table, a CTE or a derived table.
 *
 * @param sql its name, or its query in parentheses
 * @param key the column that places rows, or else any column
 * @param id a column that differs from row to row; null if there is none
 */
record Relation(String sql, List<Expr> columns, Expr key, Expr id) {

    static Relation of(Table table) {
        List<Expr> columns = table.columns().stream()
                .map(column -> new Expr(column.name(), column.type()))
                .toList();
        return new Relation(table.name(), columns, columns.get(table.columns().indexOf(table.key())), columns.get(0));
    }

    static Relation of(String sql, List<Expr> columns) {
        return new Relation(sql, columns, columns.get(0), null);
    }

    /** The same with its columns qualified. */
    Relation as(String alias) {
        return new Relation(
                alias.equals(sql) ? sql : sql + " " + alias,
                columns.stream().map(column -> qualified(alias, column)).toList(),
                qualified(alias, key),
                id == null ? null : qualified(alias, id));
    }

    Relation unqualified() {
        return new Relation(sql, columns.stream().map(Relation::bare).toList(), bare(key), bare(id));
    }

    private static Expr bare(Expr column) {
        return new Expr(column.sql().replaceFirst(".*\\.", ""), column.type());
    }

    private static Expr qualified(String alias, Expr column) {
        return new Expr(alias + "." + column.sql(), column.type());
    }
}
