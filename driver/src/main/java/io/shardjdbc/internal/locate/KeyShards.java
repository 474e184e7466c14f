package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rules.mycat.MyCatRule;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Finds the shard in which a row with a given key is stored. */
public final class KeyShards {
    /** Only the database can say what it would store. */
    public static final int UNKNOWN = -2;

    private static final int LONGEST_QUOTED = 80;

    private KeyShards() {}

    /** For each key a shard, {@link Rule#NO_SHARD} or {@link #UNKNOWN}. */
    public static int[] of(StatementRun run, Table table, List<Binding> keys) throws SQLException {
        ColumnType type = table.key().type();
        int[] shards = new int[keys.size()];
        List<Integer> doubtful = new ArrayList<>(0);
        List<Evaluator.TypedExpression> questions = new ArrayList<>(0);
        for (int i = 0; i < shards.length; i++) {
            Binding key = keys.get(i);
            shards[i] = Unbound.is(key)
                    ? Unbound.shard(table.rule(), i)
                    : table.rule() instanceof ParentRule parent ? ofParent(run, parent, key) : inJava(run, table, key);
            if (shards[i] == UNKNOWN && type.kind().isDated()) {
                doubtful.add(i);
                questions.add(new Evaluator.TypedExpression(new Sql().value(key), type));
            }
        }
        List<Instant> moments = questions.isEmpty() ? List.of() : Evaluator.moments(run, questions);
        for (int i = 0; i < moments.size(); i++) {
            Instant moment = moments.get(i);
            shards[doubtful.get(i)] = moment == null ? UNKNOWN : table.rule().shardOf(TimeKeys.key(type, moment));
        }
        return shards;
    }

    private static int inJava(StatementRun run, Table table, Binding binding) {
        ColumnType type = table.key().type();
        Object given = binding.value();
        if (given == null) {
            return Rule.NO_SHARD;
        }
        Object key = binding.plain() ? KeyValues.stored(type, given, run.dialect()) : null;
        if (key != null) {
            return table.rule().shardOf(key);
        }
        Instant near = type.kind().isDated() ? TimeKeys.roughly(given) : null;
        if (near == null) {
            return UNKNOWN;
        }
        Object earliest = TimeKeys.key(type, near.minus(TimeKeys.DOUBT));
        Object latest = TimeKeys.key(type, near.plus(TimeKeys.DOUBT));
        int only = table.rule().shardsBetween(earliest, latest).only();
        return only >= 0
                        && table.rule().shardOf(earliest) == only
                        && table.rule().shardOf(latest) == only
                ? only
                : UNKNOWN;
    }

    private static int ofParent(StatementRun run, ParentRule rule, Binding key) throws SQLException {
        Table parent = run.cluster.catalog().table(rule.table(), run.session);
        if (parent == null) {
            return Rule.NO_SHARD;
        }
        for (int shard : run.cluster.catalog().existing(parent, ShardSet.all(), run.session)) {
            Sql sql = new Sql("SELECT 1 FROM " + parent.shard(shard).quotedName() + " WHERE ")
                    .add(run.tokens.syntax().quote(rule.column()) + " = ")
                    .value(key)
                    .add(run.cluster.dialect.limit(1));
            try (Lease lease = run.session.lease(parent.shard(shard).node(), Access.PRIMARY)) {
                if (NodeSender.finds(run, lease, sql)) {
                    return shard;
                }
            }
        }
        return Rule.NO_SHARD;
    }

    public static SQLException noShard(Table table, Binding key) {
        Object value = key.value();
        String column = table.key().name();
        if (value == null) {
            return Errors.noShard(
                    "Cannot write to %s: the shard key %s is NULL or missing. Give every row a value for it."
                            .formatted(table, column));
        }
        String text = value.toString();
        String shown = text.length() > LONGEST_QUOTED ? text.substring(0, LONGEST_QUOTED) + "..." : text;
        String remedy = table.rule() instanceof ParentRule parent
                ? "Insert its row of " + parent.table() + " first."
                : "Extend the table's rule to cover it, or give the rule a default.";
        if (table.rule() instanceof MyCatRule rule) {
            remedy = Objects.requireNonNullElse(rule.mapProblem(), remedy);
        }
        return Errors.noShard("Cannot write to %s: no shard holds %s = %s. %s".formatted(table, column, shown, remedy));
    }
}
