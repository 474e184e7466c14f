package io.shardjdbc.internal.policy;

import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.dialect.policy.Guards;
import java.util.Locale;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a guard inside a statement found. SQL cannot raise an error of our choice, so it fails with a mark in its message. */
enum Violation {
    TRANSITION,
    DELETED;

    String mark(TableLayout table) {
        return "shard_%s_%08x"
                .formatted(name().toLowerCase(Locale.ROOT), table.name().hashCode());
    }

    boolean caused(@Nullable String state, String message, TableLayout table) {
        return Guards.hasFailed(state, message, mark(table));
    }

    String describe(TableLayout table) {
        if (this == DELETED) {
            return "The row conflicts with one that was deleted from " + table.name() + " and still holds its keys."
                    + " Assign "
                    + Objects.requireNonNull(table.config().softDelete()).column()
                    + " in the upsert to restore that row, or remove it with the hint with-deleted.";
        }
        TableConfig.States states = Objects.requireNonNull(table.config().states());
        return "Forbidden change of " + table.name() + "." + states.column()
                + ": a row may keep its state or follow one of " + new TreeMap<>(states.transitions()) + ".";
    }
}
