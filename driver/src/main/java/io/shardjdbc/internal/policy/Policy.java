package io.shardjdbc.internal.policy;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.Syntax;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One table's options, in terms of its columns. The catalog has checked that they fit. */
public final class Policy {
    final Table table;
    final @Nullable Column marker;
    final @Nullable Column version;
    final @Nullable Column state;

    /** By state, those from which it may be reached. */
    final Map<String, TreeSet<String>> origins = new TreeMap<>();

    private final Syntax syntax;

    public Policy(Table table, Syntax syntax) {
        this.table = table;
        this.syntax = syntax;
        TableConfig.SoftDelete softDelete = table.config().softDelete();
        TableConfig.States states = table.config().states();
        String versionName = table.config().version();
        this.marker = softDelete == null ? null : table.configuredColumn(softDelete.column());
        this.version = versionName == null ? null : table.configuredColumn(versionName);
        this.state = states == null ? null : table.configuredColumn(states.column());
        if (states != null) {
            states.transitions()
                    .forEach((from, next) -> next.forEach(to ->
                            origins.computeIfAbsent(to, key -> new TreeSet<>()).add(from)));
        }
    }

    static boolean isSetIn(TableConfig config) {
        return config.softDelete() != null || config.version() != null || config.states() != null;
    }

    /**
     * The condition that a row is not deleted. Only for a table with soft-delete.
     *
     * @param prefix the table's alias and a dot, or empty
     */
    public String live(String prefix) {
        String column = prefix + syntax.quote(Objects.requireNonNull(marker).name());
        return "(" + column + " IS NULL OR " + column + " <> " + deleted() + ")";
    }

    /** The marker's value in a deleted row, as a literal. */
    String deleted() {
        Object value = Objects.requireNonNull(table.config().softDelete()).deleted();
        return literal(Objects.requireNonNull(marker), value.toString());
    }

    /** Spelled for the column's type: beside a number, MySQL would compare a text column as numbers too. */
    String literal(Column column, String value) {
        ColumnType.Kind kind = column.type().kind();
        if (kind == ColumnType.Kind.BOOLEAN) {
            return value.equals("true") || value.equals("1") ? "TRUE" : "FALSE";
        }
        boolean bits = kind == ColumnType.Kind.BIT && syntax.has(Feature.BITS_ARE_NUMBERS);
        if (kind == ColumnType.Kind.INTEGER || kind == ColumnType.Kind.DECIMAL || bits) {
            return value.equals("true") ? "1" : value.equals("false") ? "0" : value;
        }
        return Literals.string(value, syntax);
    }
}
