package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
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
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the shard in which a row with a given key is stored. */
public final class KeyShards {
    /** Only the database can say what it would store. */
    public static final int UNKNOWN = -2;

    private static final int LONGEST_QUOTED = 80;

    /** The values that sort before or after all that a rule can place. */
    private static final Pattern OUTERMOST = Pattern.compile("(?i)0000-00-00.*|-?infinity|NaN");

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
            if (shards[i] == UNKNOWN && type.kind().isDated() && key.value() != null) {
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

    /** For keys that a column like the table's has held, so that none is {@link #UNKNOWN}. Fails for one with no shard. */
    public static int[] ofStored(StatementRun run, Table table, List<Binding> keys) throws SQLException {
        int[] shards = of(run, table, keys);
        for (int i = 0; i < shards.length; i++) {
            if (shards[i] == UNKNOWN) {
                shards[i] = ofFetched(table, keys.get(i).value(), run.dialect());
            }
            if (shards[i] == Rule.NO_SHARD) {
                throw noShard(table, keys.get(i));
            }
        }
        return shards;
    }

    /** The shard, or {@link Rule#NO_SHARD}, of a stored key in transit as a session in UTC gave it. */
    public static int ofFetched(Table table, @Nullable Object value, Dialect dialect) {
        Rule rule = table.rule();
        if (value == null) {
            return rule.shardOfNull();
        }
        Object key = KeyValues.fetched(table.key().type(), value, dialect);
        if (key != null) {
            return rule.shardOf(key);
        }
        // Ranges look in the shard of NULL only if they are open, so one that has 2026-03-00 within it would miss the
        // row.
        boolean reachable = OUTERMOST.matcher(value.toString()).matches()
                || rule.shardsBetween(LocalDate.EPOCH, LocalDate.EPOCH).isAll();
        return reachable && !(rule instanceof MyCatRule) ? rule.shardOfNull() : Rule.NO_SHARD;
    }

    private static int inJava(StatementRun run, Table table, Binding binding) {
        ColumnType type = table.key().type();
        Object given = binding.value();
        if (given == null) {
            boolean mayBeReplaced = !table.key().nullable() && run.has(Feature.FILLS_IN_MISSING_VALUES);
            return mayBeReplaced ? UNKNOWN : table.rule().shardOfNull();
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
        Column column = parent.configuredColumn(rule.column());
        String name = column == null ? rule.column() : column.name();
        for (int shard : run.cluster.catalog().existing(parent, ShardSet.all(), run.session)) {
            Sql sql = new Sql("SELECT 1 FROM " + parent.shard(shard).quotedName() + " WHERE ")
                    .add(run.tokens.syntax().quote(name) + " = ")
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
