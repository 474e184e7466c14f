package io.shardjdbc.catalog;

import io.shardjdbc.error.Errors;
import io.shardjdbc.node.NodeAccess;
import io.shardjdbc.rules.CalendarRule;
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
        if (catalog.hasUncommittedChanges(session)) {
            // No other connection can see the template as this transaction has made or altered it.
            create(table, index, catalog.databases(session));
            catalog.databases(session).store().touch();
        } else {
            catalog.changing(table, session.inTransaction(), (databases, locks) -> {
                create(table, index, databases);
                return true;
            });
        }
    }

    /** The caller holds the table's change lock, so that the template is not altered meanwhile. */
    public static void create(TableLayout table, int index, Databases databases) throws SQLException {
        Shard shard = table.shard(index);
        if (databases.exists(shard)) {
            return;
        }
        // It gets its name last, so that nobody finds it without its indexes or triggers.
        Layout layout = databases.layout();
        Shard template = table.prototype(shard.node());
        Shard draft = layout.draft(table, shard.node());
        List<String> statements = new ArrayList<>(List.of("DROP TABLE IF EXISTS " + draft.qualifiedName()));
        statements.addAll(databases
                .definition(template, false)
                .create(draft.qualifiedName(), databases.names(table, template, shard)));
        statements.addAll(layout.ddl().openToOlderSnapshots(draft.qualifiedName()));
        statements.add(layout.ddl().renameTable(draft.qualifiedName(), shard.quotedName()));
        databases.execute(shard.node(), statements);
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
