package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Counters;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table's source of ids in step with its DDL. On PostgreSQL that is the model shard's own sequence, which needs next to
 * nothing; on H2 a sequence of the driver's; on MySQL a counter.
 */
record Numbering(RunningDdl change) {

    void created(Table table, TableElements elements) throws SQLException {
        TableShape.IdCounter counter = counter(table);
        recordAlways(table, elements.always);
        if (counter == null || table.layout().isLocal()) {
            return;
        }
        if (isHidden(table)) {
            String sequence = hidden(table.layout());
            long start = Objects.requireNonNullElse(elements.nextId, counter.start());
            execute("DROP SEQUENCE IF EXISTS " + sequence);
            execute("CREATE SEQUENCE %s START WITH %s INCREMENT BY %s".formatted(sequence, start, counter.increment()));
        } else if (table.layout().hasCentralIds()) {
            change.ids.restart(table, Objects.requireNonNullElse(elements.nextId, 1L));
        } else if (elements.nextId != null) {
            Shard whole = table.shard(0);
            change.databases.execute(
                    whole.node(), "ALTER TABLE " + whole.qualifiedName() + " AUTO_INCREMENT = " + elements.nextId);
        }
    }

    void altered(Table table, Alteration alteration) throws SQLException {
        recordAlways(table, alteration.elements.always);
        Identity identity = table.identity();
        if (identity == null || table.layout().isLocal()) {
            return;
        }
        if (alteration.elements.nextId != null) {
            change.ids.restart(table, alteration.elements.nextId);
        }
        Tokens tokens = alteration.text.tokens;
        Span clause = alteration.identityClause;
        int restart = clause == null ? -1 : tokens.find(clause, "RESTART");
        if (clause != null && restart >= 0 && isBeside(table)) {
            execute("ALTER SEQUENCE IF EXISTS " + identity.sequence() + " "
                    + tokens.text(new Span(restart, clause.to())));
        }
    }

    void truncated(Table table, boolean restartIdentity) throws SQLException {
        Identity identity = table.identity();
        if (identity != null && !table.layout().isLocal()) {
            if (restartIdentity && isBeside(table)) {
                execute("ALTER SEQUENCE IF EXISTS " + identity.sequence() + " RESTART");
            }
            change.ids.restart(table, 1);
        }
    }

    /** @param last the table as it was, if it could still be read */
    void dropped(TableLayout table, @Nullable Table last) throws SQLException {
        if (table.isLocal()) {
            return;
        }
        Identity identity = last == null ? null : last.identity();
        if (change.layout.has(Feature.HIDDEN_SEQUENCES)) {
            execute("DROP SEQUENCE IF EXISTS " + hidden(table));
        } else if (last != null && identity != null && isBeside(last)) {
            execute("DROP SEQUENCE IF EXISTS " + identity.sequence());
        }
        new Counters(change.layout).remove(change.databases, table.name());
    }

    private void recordAlways(Table table, @Nullable Boolean always) throws SQLException {
        Fields record = always == null ? null : change.records().get(RecordKind.TABLE, table.name());
        if (always != null && record != null) {
            change.databases.store().put(RecordKind.TABLE, table.name(), record.with("always", always));
        }
    }

    private static TableShape.@Nullable IdCounter counter(Table table) {
        Identity identity = table.identity();
        return identity == null
                ? null
                : table.shape().fields().get(identity.column().position()).counter();
    }

    /** Whether ids come from a sequence that the driver keeps beside the column's own, as for an adopted table. */
    private boolean isBeside(Table table) {
        TableShape.IdCounter counter = counter(table);
        String own = counter == null ? null : counter.ownName();
        return isHidden(table) || (own != null && !own.equals(table.layout().logicalPartName(own)));
    }

    private boolean isHidden(Table table) {
        TableShape.IdCounter counter = counter(table);
        return change.layout.has(Feature.HIDDEN_SEQUENCES) && counter != null && counter.sequence() == null;
    }

    private String hidden(TableLayout table) throws SQLException {
        return change.layout.qualified(change.layout.defaultNode(), table.sequenceName());
    }

    private void execute(String sql) throws SQLException {
        change.databases.execute(change.layout.defaultNode(), sql);
    }
}
