package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.schema.TableDefinition;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.rules.CalendarRule;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;

/** The shards of open-ended rules, which come and go. That one is absent is never remembered. */
public final class DateShards {
    private DateShards() {}

    static int[] existing(Table table, ShardSet wanted, NavigableSet<Integer> known, Databases databases)
            throws SQLException {
        int only = wanted.only();
        if (only >= 0) {
            if (known.contains(only) || databases.exists(table.shard(only))) {
                known.add(only);
                return new int[] {only};
            }
            return new int[0];
        }
        if (wanted.isEmpty() || (!known.isEmpty() && allKnown(wanted, known))) {
            return wanted.toArray();
        }
        List<Integer> found =
                databases.found(table.layout()).stream().map(Shard::index).toList();
        known.addAll(found);
        return found.stream()
                .mapToInt(Integer::intValue)
                .filter(wanted::contains)
                .toArray();
    }

    private static boolean allKnown(ShardSet wanted, NavigableSet<Integer> known) {
        return wanted.equals(wanted.intersect(ShardSet.range(known.first(), known.last())))
                && Arrays.stream(wanted.toArray()).allMatch(known::contains);
    }

    static void createFor(NodeAccess session, TableLayout table, int index, Catalog catalog) throws SQLException {
        try {
            if (catalog.hasUncommittedChanges(session)) {
                // No other connection can see the template as this transaction has made or altered it.
                create(table, index, catalog.databases(session));
                catalog.databases(session).store().touch();
            } else {
                catalog.changing(table, session.inTransaction(), (databases, locks) -> {
                    Records records = databases.records();
                    // After a reshard's switch the statement is planned again before it writes.
                    if (LayoutRecord.differing(table, records) == null
                            && !Switchover.tablesIn(records).contains(table.name())) {
                        create(table, index, databases);
                    }
                    return true;
                });
            }
        } catch (SQLException e) {
            throw refusalIfDenied(e, table, catalog.layout());
        }
    }

    /** The caller holds the table's change lock, so that the template is not altered meanwhile. */
    public static void create(TableLayout table, int index, Databases databases) throws SQLException {
        Shard shard = table.shard(index);
        if (databases.exists(shard)) {
            return;
        }
        // It gets its name last, so that nobody finds it without its indexes or triggers.
        finishDraft(
                table,
                shard,
                databases,
                draft -> databases
                        .ddl()
                        .renameTable(
                                draft.qualifiedName(),
                                databases.layout().syntax().quote(shard.bareName())));
    }

    /** Fails as making a shard on the node would, and leaves nothing. The caller holds the table's change lock. */
    public static void rehearse(TableLayout table, Node node, Databases databases) throws SQLException {
        Shard draft = databases.layout().draft(table, node);
        try {
            finishDraft(table, draft, databases, made -> "DROP TABLE " + made.qualifiedName());
        } catch (SQLException e) {
            throw refusalIfDenied(e, table, databases.layout());
        }
    }

    /** Makes an empty table that has all that {@code shard} should, then runs the last statement on it. */
    private static void finishDraft(
            TableLayout table, Shard shard, Databases databases, SqlFunction<Shard, String> last) throws SQLException {
        Shard template = table.prototype(shard.node());
        Shard draft = databases.layout().draft(table, shard.node());
        TableDefinition definition = databases.definition(template, false);
        if (TriggerRecord.areLeftOut(databases, table, template, definition)) {
            throw Errors.refused("A new period of " + table.name()
                    + " needs a shard with the table's triggers, which this account may not read."
                    + " Grant it TRIGGER, or run shard maintain with an account that has it.");
        }
        databases.drop(draft);
        try {
            databases.create(
                    draft, definition, databases.names(table, template, shard), databases.handOver(draft, template));
            List<String> statements = new ArrayList<>(databases.ddl().openToOlderSnapshots(draft.qualifiedName()));
            statements.add(last.apply(draft));
            databases.execute(shard.node(), statements);
        } catch (SQLException e) {
            if (!databases.access().inTransaction()) {
                databases.drop(draft);
            }
            throw e;
        }
    }

    private static SQLException refusalIfDenied(SQLException error, TableLayout table, Layout layout) {
        return !layout.ddl().isDenied(error)
                ? error
                : Errors.refused(
                        ("A new period of %s needs a shard with the table's owner, grants and triggers, which this account may"
                                        + " not make. Give it the owner's rights, or have the owner run shard maintain or insert the period's first row. The node said: %s")
                                .formatted(table.name(), error.getMessage()));
    }

    /** MySQL cannot show a transaction a table that is newer than its snapshot. The refusal keeps the server's code. */
    public static SQLException explain(SQLException error, Layout layout) {
        return !layout.ddl().isNewerThanSnapshot(error)
                        || layout.tables().stream().noneMatch(TableLayout::isOpenEnded)
                ? error
                : Errors.of(
                        "This transaction cannot read a table that was made or rebuilt after its first read, such as the shard of a"
                                + " new date period. Commit and read again, or use READ COMMITTED.",
                        SqlState.REFUSED,
                        error.getErrorCode());
    }

    /** Makes the current period's shard and the next, so that hardly any transaction has to wait for one. */
    public static void createAhead(Table table, Instant now, Databases databases) throws SQLException {
        int current = table.rule().shardOf(now);
        for (int index = current; current >= 0 && index <= current + 1; index++) {
            create(table.layout(), index, databases);
        }
    }

    /** Whether the shard's period ended longer ago than the table retains rows. */
    public static boolean isExpired(Table table, int shard, Instant now) {
        Duration retain = table.config().retain();
        return retain != null
                && shard != CalendarRule.UNDATED
                && table.rule() instanceof CalendarRule rule
                && rule.firstDay(shard + 1)
                        .atStartOfDay(rule.zone())
                        .toInstant()
                        .isBefore(now.minus(retain));
    }

    static void requireRetained(Table table, int shard) throws SQLException {
        if (table.config().retain() != null && isExpired(table, shard, Instant.now())) {
            CalendarRule rule = (CalendarRule) table.rule();
            throw Errors.noShard(
                    "Cannot write to %s: rows with %s from %s to %s have expired. Raise the table's retain."
                            .formatted(table.name(), table.key().name(), rule.firstDay(shard), rule.lastDay(shard)));
        }
    }
}
