package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.KeyShards;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.TrackedColumns;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.ComputedList;
import io.shardjdbc.internal.sql.TokenKind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A batch of inserts of which the driver needs to know only the shard key, a parameter. The first entry of each shard is
 * routed as any row is, and the others take its statement.
 *
 * @param samples those first rows
 */
public record KeyedBatch(SqlBatches batches, List<NewRow> samples) {
    /** Null, with nothing done, if the plan or some key needs more than that. */
    public static @Nullable KeyedBatch of(StatementRun run, Insertion plan, List<Binding[]> entries)
            throws SQLException {
        int key = keyParameter(run, plan);
        if (key < 0) {
            return null;
        }
        int[] shards =
                KeyShards.of(run, plan.target().table(), new ComputedList<>(entries.size(), i -> entries.get(i)[key]));
        Inserts inserts = new Inserts(run, plan);
        SqlBatches batches = new SqlBatches(run);
        List<NewRow> samples = new ArrayList<>();
        Map<Integer, SqlBatches.Group> groups = new HashMap<>();
        for (int i = 0; i < shards.length; i++) {
            SqlBatches.Group group = groups.get(shards[i]);
            if (group == null) {
                List<NewRow> rows = shards[i] < 0 ? null : inserts.prepare(List.of(run.with(entries.get(i))));
                if (rows == null) {
                    return null;
                }
                Placement place = inserts.places(rows.get(0)).get(0);
                Sql sql = NewRow.insert(plan, rows, place);
                if (!sql.takesParametersInOrder(run)
                        || Arrays.stream(rows.get(0).supplied).anyMatch(Objects::nonNull)) {
                    return null;
                }
                samples.addAll(rows);
                group = batches.group(place.node, sql.text());
                groups.put(shards[i], group);
            }
            group.entries().add(entries.get(i));
            group.positions().add(i);
        }
        return new KeyedBatch(batches, samples);
    }

    /** Its index; -1 if the driver needs more of a row. */
    private static int keyParameter(StatementRun run, Insertion plan) {
        Table table = plan.target().table();
        if (!table.isSharded()
                || table.rule() instanceof ParentRule
                || plan.tracked()
                || TrackedColumns.drawsIds(table)
                || run.compiled.usesRedis
                || Collections.frequency(plan.needed(), true) != 1) {
            return -1;
        }
        Operand key =
                plan.rows().get(0).get(plan.columns().indexOf(table.key())).operand();
        return key != null && key.cast() == null && run.tokens.is(key.token(), TokenKind.PARAMETER)
                ? run.tokens.parameterIndex(key.token())
                : -1;
    }
}
