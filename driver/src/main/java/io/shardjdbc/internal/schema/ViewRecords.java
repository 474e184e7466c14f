package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Switchover;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.ViewDialect.Printed;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps the records of {@link View views} in step with the default node's real ones. */
final class ViewRecords {
    private final RunningDdl change;
    private final Layout layout;
    private final PrintedViews printed;

    ViewRecords(RunningDdl change, Syntax session) {
        this.change = change;
        this.layout = change.layout;
        this.printed = new PrintedViews(change.databases, session);
    }

    /** Records the names of views that are about to be made, and those of the views that already name them. */
    void reserve(List<String> made) throws SQLException {
        lock();
        Records records = change.records();
        if (Switchover.in(records) != null) {
            throw Errors.refused(
                    "Cannot change a view while a reshard is in the middle of its switch. Run `shard reshard` again.");
        }
        List<String> names = new ArrayList<>(made);
        List<Printed> views = made.isEmpty() ? List.of() : printed.list();
        for (int i = 0; i < names.size(); i++) {
            for (Printed view : views) {
                if (!printed.isAmong(view.name(), names)
                        && printed.isAmong(names.get(i), printed.tables(view, false))) {
                    names.add(view.name());
                }
            }
        }
        List<String> fresh = Each.filter(names, name -> View.find(records, layout, name) == null);
        change.locks.fence(fresh, true);
        // The fence alone tells nobody of a name that is not there yet.
        Databases committed = Databases.committed(layout);
        change.catalog.publish(
                Each.filter(fresh, name -> !committed.exists(layout.of(name).model())));
        for (String name : fresh) {
            change.databases.store().put(RecordKind.VIEW, name, Fields.NONE);
        }
    }

    private void lock() throws SQLException {
        change.catalog.requireRecords(change.databases);
        change.locks.change(List.of(View.LOCK));
    }

    /** @param subjects views whose columns may have changed although their queries have not */
    void refresh(List<String> subjects) throws SQLException {
        lock();
        Map<String, Optional<Fields>> differences = printed.differences(change.records(), subjects);
        change.locks.fence(differences.keySet(), true);
        for (Map.Entry<String, Optional<Fields>> record : differences.entrySet()) {
            if (record.getValue().isPresent()) {
                change.databases
                        .store()
                        .put(RecordKind.VIEW, record.getKey(), record.getValue().get());
            } else {
                change.databases.store().remove(RecordKind.VIEW, record.getKey());
            }
        }
    }

    /** Takes no lock. */
    boolean areCurrent() throws SQLException {
        return printed.differences(change.records(), List.of()).isEmpty();
    }
}
