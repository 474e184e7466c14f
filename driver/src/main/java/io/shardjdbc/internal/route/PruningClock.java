package io.shardjdbc.internal.route;

import io.shardjdbc.internal.execute.ClockCall;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.plan.bind.Source;
import java.util.List;

/**
 * Finds the statements whose shards are chosen by the clock, which must stand still for them. Otherwise the shards would
 * be chosen at one time and searched at another: by a node whose clock differs, or after a pause of any length.
 */
final class PruningClock {
    private PruningClock() {}

    static boolean isRead(StatementRun run) {
        Plan plan = run.compiled.plan;
        List<Source> tables = plan == null ? List.of() : plan.direct().tables();
        for (int i = 0; i < tables.size(); i++) {
            Source source = tables.get(i);
            if (source.isSharded()
                    && source.table().key().type().kind().isDated()
                    && readsClock(run, run.plan().direct().filters().get(i))) {
                return true;
            }
        }
        return false;
    }

    private static boolean readsClock(StatementRun run, Filter filter) {
        if (filter instanceof Filter.Beyond beyond) {
            return readsClock(run, beyond.bound());
        }
        if (filter instanceof Filter.OneOf list) {
            return list.values().stream().anyMatch(value -> readsClock(run, value));
        }
        if (filter instanceof Filter.All all) {
            return all.parts().stream().anyMatch(part -> readsClock(run, part));
        }
        return filter instanceof Filter.Either either
                && either.parts().stream().anyMatch(part -> readsClock(run, part));
    }

    private static boolean readsClock(StatementRun run, Operand operand) {
        return operand.isExpression()
                && ClockCall.in(run.tokens).stream()
                        .anyMatch(call -> call.word() >= operand.span().from()
                                && call.word() < operand.span().to());
    }
}
