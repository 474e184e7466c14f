package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Has the database work out values that routing needs, many to a query. */
public final class Evaluator {

    private static final String HOLE = "\0";

    /** An expression that names no column, and the type to give it. */
    public record TypedExpression(Sql expression, ColumnType type) {}

    private Evaluator() {}

    /** The values that columns of these types would store, as text. The expressions may have effects. Null if the database found fault with one in a way that only a write can judge. */
    public static @Nullable List<@Nullable String> values(StatementRun run, List<TypedExpression> questions)
            throws SQLException {
        boolean repeatable = run.plan().direct().wildest().compareTo(FunctionKind.STABLE) <= 0;
        List<Sql> items = new ArrayList<>();
        Map<String, Integer> times = new HashMap<>();
        List<Integer> positions = new ArrayList<>();
        for (TypedExpression question : questions) {
            Sql item = inPlaceOfHole(run, run.cluster.staging.fetch(HOLE, question.type()), question);
            // Asked once, a time is the same for all rows, however many queries they would take.
            boolean shared = repeatable && question.type().kind().isDated() && item.parameterCount() == 0;
            int position = shared ? times.computeIfAbsent(item.text(), text -> items.size()) : items.size();
            if (position == items.size()) {
                items.add(item);
            }
            positions.add(position);
        }
        Node node = run.plan().direct().needsDefaultNode() ? run.defaultNode() : null;
        List<@Nullable String> answers = new ArrayList<>();
        return select(run, items, node, answers)
                ? null
                : positions.stream().map(answers::get).toList();
    }

    /** The moments that dated expressions stand for, a zoneless one's read in UTC; null where there is none. */
    static List<@Nullable Instant> moments(StatementRun run, List<TypedExpression> questions) throws SQLException {
        List<Sql> items = new ArrayList<>();
        for (TypedExpression question : questions) {
            String conversion = question.type().kind() == Kind.INSTANT
                    ? run.cluster.dialect.epochSeconds(HOLE)
                    : run.cluster.staging.fetch(HOLE, question.type());
            items.add(inPlaceOfHole(run, conversion, question));
        }
        List<@Nullable Instant> moments = new ArrayList<>();
        List<@Nullable String> answers = new ArrayList<>();
        select(run, items, null, answers);
        for (String answer : answers) {
            boolean seconds = questions.get(moments.size()).type().kind() == Kind.INSTANT;
            Instant moment = answer == null ? null : seconds ? ofSeconds(answer) : TimeKeys.roughly(answer);
            // There the first TIMESTAMP is a second later, and 0 stands for the zero date.
            boolean zero = seconds && Instant.EPOCH.equals(moment) && run.has(Feature.ZERO_DATES);
            moments.add(zero ? null : moment);
        }
        return moments;
    }

    private static @Nullable Instant ofSeconds(String text) {
        if (text.endsWith("Infinity")) {
            return null;
        }
        BigDecimal seconds = new BigDecimal(text);
        BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
        return Instant.ofEpochSecond(
                whole.longValue(), seconds.subtract(whole).movePointRight(9).longValue());
    }

    /** The conversion, applied to the question's expression as a value of its type. */
    private static Sql inPlaceOfHole(StatementRun run, String conversion, TypedExpression question) {
        String[] around = conversion.split(HOLE, -1);
        QueryDialect.Cast cast = run.cluster.dialect.castTo(question.type());
        return new Sql(around[0] + cast.before()).add(question.expression()).add(cast.after() + around[1]);
    }

    /** With no node, any will do, and the query has no effects. True if it only warned where a write might fail. */
    private static boolean select(
            StatementRun run, List<Sql> items, @Nullable Node node, List<@Nullable String> answers)
            throws SQLException {
        boolean warns = run.has(Feature.WARNS_WHERE_WRITES_FAIL);
        boolean warned = false;
        for (List<Sql> page : ColumnSql.pages(items)) {
            Sql sql = new Sql("SELECT ");
            for (int i = 0; i < page.size(); i++) {
                sql.separate(i, ", ").add(page.get(i)).add(" AS shard_c" + i);
            }
            if (node == null) {
                try (Lease lease = NodeChoice.any(run, run.cluster.nodes().all())) {
                    warned |= NodeSender.query(
                            run,
                            lease,
                            sql,
                            false,
                            rows -> read(Cursor.of(rows), page.size(), answers)
                                    && warns
                                    && rows.getStatement().getWarnings() != null);
                }
            } else {
                Lease lease = run.session.lease(node, Access.PRIMARY);
                try (Outcome outcome = NodeSender.send(run, lease, sql.text(), sql.bindings(), Options.DEFAULT)) {
                    read(Objects.requireNonNull(outcome.rows()), page.size(), answers);
                    warned |= warns && outcome.warnings() != null;
                }
            }
        }
        return warned;
    }

    private static boolean read(Cursor row, int count, List<@Nullable String> answers) throws SQLException {
        boolean found = row.next();
        for (int i = 1; i <= count; i++) {
            answers.add(found ? row.row().getString(i) : null);
        }
        return found;
    }
}
