package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Plan;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects what the nodes raise for the queries of a connection's latest statement. Its {@link Outcome} cannot carry
 * that, since a node tells of a stream's warnings only after the last row. The statement's threads may add at once.
 */
public final class ReadWarnings {
    private final List<SQLWarning> ofFetches = new ArrayList<>(0);
    private final List<SQLWarning> ofAnswers = new ArrayList<>(0);
    private int statement;

    /** Forgets all, and shuts out the results that are still open. */
    public void reset() {
        statement++;
        ofFetches.clear();
        ofAnswers.clear();
    }

    /** Changes with each {@link #reset}. */
    int statement() {
        return statement;
    }

    static boolean areKeptFor(StatementRun run) {
        Plan plan = run.compiled.plan;
        return run.has(Feature.DIAGNOSTICS)
                && (plan == null
                        || plan instanceof Plan.Read
                        || (plan instanceof Insertion insert && insert.rows().isEmpty())
                        || (plan instanceof Modification && run.tokens.isAny(0, "INSERT", "REPLACE")));
    }

    /** For a query whose rows the driver works on. */
    void addFetched(@Nullable SQLWarning first) {
        add(ofFetches, first);
    }

    /** For a query whose rows go to the application. */
    void addAnswered(@Nullable SQLWarning first) {
        add(ofAnswers, first);
    }

    private void add(List<SQLWarning> list, @Nullable SQLWarning first) {
        if (first != null) {
            synchronized (this) {
                list.addAll(chain(first));
            }
        }
    }

    /** All of the statement's warnings, given those of its outcome. */
    public List<SQLWarning> with(@Nullable SQLWarning ofOutcome) {
        if (ofOutcome == null && ofFetches.isEmpty() && ofAnswers.isEmpty()) {
            return List.of();
        }
        // A gather tests its conditions when it fetches the rows, and again when it puts them together.
        return union(ofFetches, union(ofAnswers, chain(ofOutcome)));
    }

    private static List<SQLWarning> union(List<SQLWarning> first, List<SQLWarning> second) {
        Set<String> known = first.stream().map(SQLWarning::getMessage).collect(Collectors.toSet());
        return Stream.concat(first.stream(), second.stream().filter(each -> !known.contains(each.getMessage())))
                .toList();
    }

    private static List<SQLWarning> chain(@Nullable SQLWarning first) {
        return Stream.iterate(first, Objects::nonNull, SQLWarning::getNextWarning)
                .toList();
    }
}
