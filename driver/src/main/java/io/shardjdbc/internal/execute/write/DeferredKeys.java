package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.commit.CommitObserver;
import io.shardjdbc.internal.dialect.schema.Deferral;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The values of deferred foreign keys that were broken when a statement ended. They are judged by the rows as they are
 * at the commit, so one that a savepoint has undone since needs no forgetting.
 */
public final class DeferredKeys implements CommitObserver {
    private static final String OBJECT_IN_USE = "55006";

    /** {@code parentWent} is false if it was a child that came. */
    private record Doubt(ForeignKey key, boolean parentWent) {}

    private final StatementRun run;
    private final Map<Doubt, List<List<Binding>>> values = new LinkedHashMap<>();

    /** How many of each list's values have passed, at SET CONSTRAINTS ALL IMMEDIATE. */
    private final Map<Doubt, Integer> passed = new HashMap<>();

    private DeferredKeys(StatementRun run) {
        this.run = run;
    }

    static boolean defers(StatementRun run, ForeignKey key) {
        return key.deferral() != Deferral.NOT_DEFERRABLE
                && Objects.requireNonNullElse(
                        run.session.defersConstraints(), key.deferral() == Deferral.INITIALLY_DEFERRED);
    }

    static void add(StatementRun run, ForeignKey key, boolean parentWent, List<List<Binding>> broken) {
        run.session
                .observer(DeferredKeys.class, () -> new DeferredKeys(run))
                .values
                .computeIfAbsent(new Doubt(key, parentWent), first -> new ArrayList<>())
                .addAll(broken);
    }

    /** Call it after a session statement, which may have ended the deferral. */
    public static void checkIfImmediate(Session session) throws SQLException {
        DeferredKeys keys = session.observer(DeferredKeys.class);
        if (keys != null && Boolean.FALSE.equals(session.defersConstraints())) {
            keys.verify();
        }
    }

    /** Call it before DDL, which may take away the key or the names that a later check would go by. */
    public static void requireNonePending(Tokens ddl, Session session) throws SQLException {
        DeferredKeys keys = session.observer(DeferredKeys.class);
        if (keys == null) {
            return;
        }
        List<String> tables = keys.run.cluster.schemaChanges.subjects(ddl, session);
        boolean renames = ddl.find(ddl.all(), "RENAME") >= 0;
        boolean dropsKey = ddl.find(ddl.all(), "DROP", "CONSTRAINT") >= 0 || ddl.are(0, "DROP", "TABLE");
        for (Doubt doubt : keys.values.keySet()) {
            String written =
                    doubt.parentWent() ? doubt.key().parent() : doubt.key().child();
            boolean tied = tables.contains(doubt.key().child())
                    || tables.contains(doubt.key().parent());
            if (tables.contains(written)
                    || (renames && tied)
                    || (dropsKey && tables.contains(doubt.key().child()))) {
                try {
                    keys.verify(Set.of(doubt));
                } catch (SQLException e) {
                    if (!SqlState.isIn(e, "23")) {
                        throw e;
                    }
                    throw renames
                            ? Errors.refused("Cannot rename while rows break the deferred key "
                                    + doubt.key().name() + ". Mend them first.")
                            : Errors.of(
                                    "ERROR: cannot change \"" + written + "\" because it has pending trigger events",
                                    OBJECT_IN_USE,
                                    0);
                }
            }
        }
    }

    @Override
    public void verify() throws SQLException {
        verify(values.keySet());
    }

    private void verify(Set<Doubt> doubts) throws SQLException {
        run.session.begin(0);
        try {
            for (Doubt doubt : doubts) {
                List<List<Binding>> all = values.getOrDefault(doubt, List.of());
                Table child = run.cluster.catalog().table(doubt.key().child(), run.session);
                for (List<List<Binding>> page :
                        ColumnSql.pages(all.subList(passed.getOrDefault(doubt, 0), all.size()))) {
                    if (child != null) {
                        new ForeignKeyChecks(run, child).requireNoOrphans(doubt.key(), child, page, doubt.parentWent());
                    }
                }
                passed.put(doubt, all.size());
            }
        } finally {
            run.session.end();
        }
    }

    @Override
    public void partlyUndone() {
        passed.clear();
    }
}
