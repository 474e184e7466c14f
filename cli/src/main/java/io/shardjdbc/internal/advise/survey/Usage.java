package io.shardjdbc.internal.advise.survey;

import io.shardjdbc.internal.advise.workload.Workload;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Facts;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Schema;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How statements reach the tables, as the planner's own binding of their names and conditions tells. */
public final class Usage {
    /** One mention of a table, with the columns that the statement fixes to listed values. */
    public record Visit(SourceTable table, Set<String> fixed, long calls) {}

    /** Two mentions that a statement joins, with the column of the second that equals each of the first. */
    public record JoinUse(Visit first, Visit second, Map<String, String> pairs) {
        public SourceTable left() {
            return first.table();
        }

        public SourceTable right() {
            return second.table();
        }

        public long calls() {
            return first.calls();
        }
    }

    private final Survey survey;
    private final List<Visit> visits = new ArrayList<>();
    private final List<JoinUse> joins = new ArrayList<>();
    private final Map<String, Long> calls = new HashMap<>();
    private final Map<String, Long> writes = new HashMap<>();
    private long allCalls;

    public Usage(Survey survey, Workload workload) throws SQLException {
        this.survey = survey;
        for (Workload.Seen statement : workload.statements()) {
            try {
                if (statement.tokens().parsed().mayHaveOutline()) {
                    add(statement.tokens(), statement.calls());
                }
            } catch (UnreadableException e) {
                // Its grade will say so.
            }
        }
    }

    private void add(Tokens tokens, long times) throws SQLException, UnreadableException {
        Outline outline = tokens.parsed().outline();
        Bound bound = new Bound(tokens, outline, new Tables(), () -> {});
        Facts facts = new Facts(bound);
        allCalls += times;
        bound.tables().stream()
                .map(source -> tableOf(source).name())
                .distinct()
                .forEach(name -> calls.merge(name, times, Long::sum));
        Source written =
                outline instanceof Query ? null : Each.find(bound.written().sources(), Source::isTable);
        if (written != null) {
            writes.merge(tableOf(written).name(), times, Long::sum);
        }
        Map<List<Source>, Map<String, String>> equal = new LinkedHashMap<>();
        Map<Source, Visit> mentions = new LinkedHashMap<>();
        for (Source source : bound.tables()) {
            Set<String> fixed = new LinkedHashSet<>();
            for (Column column : source.table().columns()) {
                Ref own = source.ref(column);
                if (facts.filter(own).listed() != null || facts.filter(own) instanceof Filter.InArray) {
                    fixed.add(column.name());
                }
                for (Ref other : facts.confiners(own)) {
                    if (other.source().isTable() && !other.source().equals(source)) {
                        boolean first = source.index() < other.source().index();
                        Ref left = first ? own : other;
                        Ref right = first ? other : own;
                        equal.computeIfAbsent(List.of(left.source(), right.source()), pair -> new LinkedHashMap<>())
                                .put(left.column(), right.column());
                    }
                }
            }
            mentions.put(source, new Visit(tableOf(source), fixed, times));
        }
        visits.addAll(mentions.values());
        equal.forEach((pair, columns) -> joins.add(new JoinUse(
                Objects.requireNonNull(mentions.get(pair.get(0))),
                Objects.requireNonNull(mentions.get(pair.get(1))),
                columns)));
    }

    private SourceTable tableOf(Source source) {
        return Objects.requireNonNull(survey.table(source.table().name()));
    }

    public List<Visit> visits() {
        return visits;
    }

    public List<JoinUse> joins() {
        return joins;
    }

    /** The calls of the statements that name the table. */
    public long calls(SourceTable table) {
        return calls.getOrDefault(table.name(), 0L);
    }

    /** Whether writing every node's copy of it would be a real part of the work. */
    public boolean isOftenWritten(SourceTable table) {
        long written = writes.getOrDefault(table.name(), 0L);
        return written > 0.02 * allCalls && written > 0.2 * calls(table);
    }

    private final class Tables implements Schema {
        private final Functions functions = new Functions(survey.plain().dialect());

        @Override
        public @Nullable Table table(List<String> qualifier, String name) {
            SourceTable elsewhere =
                    qualifier.isEmpty() ? null : survey.table(qualifier.get(qualifier.size() - 1) + "." + name);
            SourceTable found = elsewhere != null ? elsewhere : survey.table(name);
            return found == null ? null : found.table();
        }

        @Override
        public FunctionKind function(String name) {
            return Objects.requireNonNullElse(functions.known(name), FunctionKind.PURE);
        }
    }
}
