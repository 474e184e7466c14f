package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.dialect.write.Trigger;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.Insertion;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/**
 * A scratch table has no triggers: they fire when the real rows follow it. This sees to it that they are the ones that
 * the user's statement would have fired, and refuses it where they cannot be.
 */
final class Triggers {
    private final StatementRun run;
    private final Table table;
    private final List<Trigger> triggers;

    private record Known(List<Trigger> triggers) {}

    Triggers(StatementRun run, Table table) throws SQLException {
        this.run = run;
        this.table = table;
        Shard model = table.model();
        this.triggers = run.compiled
                .remember(
                        table,
                        true,
                        Known.class,
                        () -> new Known(run.session.on(
                                model.node(),
                                connection -> Trigger.on(
                                        connection,
                                        Objects.requireNonNullElse(
                                                model.schema() != null
                                                        ? model.schema()
                                                        : model.node().schema(),
                                                model.node().database()),
                                        model.bareName()))))
                .triggers();
    }

    /** {@code count} is what the statement gave on the scratch table. */
    void follow(Difference difference, FetchedRows before, FetchedRows after, long count) throws SQLException {
        if (triggers.stream().anyMatch(trigger -> !trigger.perRow())) {
            throw refusal("its statement-level trigger would fire for each row");
        }
        difference.forEach(page -> {
            if (page.stream().anyMatch(Difference.Entry::moves)) {
                throw Errors.refused(
                        ("Cannot move a row of %s to another shard: that would fire its triggers for DELETE and INSERT,"
                                        + " not those for UPDATE. Delete the row and insert it with its new %s.")
                                .formatted(table, table.key().name()));
            }
        });
        Insertion upsert =
                run.plan() instanceof Insertion plan && !plan.assigned().isEmpty() ? plan : null;
        long changed = difference.inserted()
                + difference.deleted()
                + difference.updated() * (upsert == null ? 1 : run.writes().countOfUpsertedRow());
        if (upsert != null && count > difference.inserted() && firesBeforeInsert()) {
            throw Errors.refused("This upsert meets a row of " + table
                    + " that may be on another shard, so its BEFORE INSERT trigger"
                    + " cannot see the proposed row first. Use UPDATE, then INSERT.");
        }
        long unchanged = before.rows.size() - difference.updated() - difference.deleted();
        if (count <= changed || (unchanged == 0 && upsert == null) || !table.hasTrigger(TableShape.Event.UPDATE)) {
            return;
        }
        // It set some rows to the values that they had. Only if that was all the others do we know which.
        if (count - changed != unchanged || run.plan().targets().size() > 1) {
            throw refusal(
                    "the driver cannot tell for which of the rows that stay the same its UPDATE trigger must fire");
        }
        difference.addUnchanged(before, after);
    }

    /** An account may be kept from seeing a trigger's timing. */
    private boolean firesBeforeInsert() {
        return table.hasTrigger(TableShape.Event.INSERT)
                && (triggers.isEmpty()
                        || triggers.stream()
                                .anyMatch(trigger -> trigger.timing().equals("BEFORE")
                                        && trigger.event().contains("INSERT")));
    }

    private SQLException refusal(String cause) {
        return Errors.refused("This statement needs a scratch copy of " + table + ", and " + cause
                + ". Write the rows by their keys, with literal values.");
    }

    /** For a write that has kept the keys of a row which the database then left alone. */
    static SQLException skippedRow(Table table) {
        return Errors.refused("A trigger or row security kept this statement from a row of " + table
                + " whose keys or place the driver" + " must follow. Leave that row out in WHERE.");
    }
}
