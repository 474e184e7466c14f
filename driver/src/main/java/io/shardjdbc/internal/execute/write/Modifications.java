package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.read.Gathering;
import io.shardjdbc.internal.execute.read.Workspace;
import io.shardjdbc.internal.execute.redis.OffloadedRows;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.plan.TrackedColumns;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.session.Lease;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Modification}: as the user wrote it on the shards that hold its rows, or else on a scratch copy. */
public final class Modifications {
    private final StatementRun run;
    private final Modification plan;
    private @Nullable StatementRun sent;

    public Modifications(StatementRun run, Modification plan) {
        this.run = run;
        this.plan = plan;
    }

    /** Whether an attempt without locks would take a snapshot that the locks of a second attempt then fail on. */
    public boolean mustLockFirst() throws SQLException {
        return plan.needsOnlyItsText()
                && !plan.inPlace()
                && run.inTransaction
                && plan.direct().looksUp()
                && SnapshotIsolation.endangeringVariable(run) != null;
    }

    /** Null, with nothing written, if the watched rows turn out to need a scratch copy. */
    public @Nullable Outcome scatter(List<Placement> places) throws SQLException {
        Modification.Watch watch = plan.watch();
        return watch == null
                ? sendToEach(places)
                : new TrackedWrite(run, plan.targets().get(0), watch)
                        .run(plan.writesCopies() ? places.subList(0, 1) : places, () -> sendToEach(places));
    }

    private Outcome sendToEach(List<Placement> places) throws SQLException {
        CombinedOutcome collected = new CombinedOutcome();
        for (int i = 0; i < places.size(); i++) {
            try (Outcome outcome = send(places.get(i), run.options.forPart())) {
                if (i == 0 || !plan.writesCopies()) {
                    collected.add(outcome);
                }
            }
        }
        return collected.outcome();
    }

    public Outcome send(Placement placement, Options options) throws SQLException {
        StatementRun sent = sent();
        String sql = sent.directText(placement);
        Lease lease = NodeChoice.take(run, placement.node);
        // MariaDB's driver passes on a maximum of rows by a prefix of its own.
        boolean bare = options.maxRows() == 0 && !plan.returning() && run.ids == null;
        return NodeSender.send(sent, lease, bare ? lease.withBoundedWaits(sql) : sql, sent.parameters, options);
    }

    /** The execution as the real tables must get it, with references for offloaded values. */
    private StatementRun sent() throws SQLException {
        if (sent == null) {
            sent = OffloadedRows.assigning(run);
        }
        return sent;
    }

    public Outcome inPlace(Locator locator, @Nullable Node written) throws SQLException {
        WriteTrial.requireValid(run);
        try (Gathering gathering = new Gathering(sent(), locator, plan.general())) {
            return gathering.run(written, () -> SourceWarnings.failIfStrict(run, plan.general()));
        }
    }

    public Outcome onScratch(Locator locator) throws SQLException {
        WriteTrial.requireValid(run);
        if (run.tokens.find(run.tokens.all(), "DELETE") >= 0) {
            for (Source target : plan.targets()) {
                new RowSecurity(run, target.table()).requirePoliciesOfUpdate("DELETE");
            }
        }
        List<Stage> targets = plan.general().stages().stream()
                .filter(stage -> stage.role() == Stage.StageRole.TARGET)
                .toList();
        List<FetchedRows> after = new ArrayList<>();
        try (Gathering gathering = new Gathering(run, locator, plan.general())) {
            boolean draws = plan.targets().stream().anyMatch(target -> TrackedColumns.drawsIds(target.table()));
            Node node = gathering.fetch(draws ? run.defaultNode() : null);
            Outcome outcome = change(gathering, node, targets, after);
            gathering.leaveWorkspace();
            for (int i = 0; i < targets.size(); i++) {
                DifferenceWriter.apply(
                        run,
                        targets.get(i).slice().table(),
                        rows(gathering, targets.get(i)),
                        after.get(i),
                        outcome.updateCount());
            }
            return outcome;
        } catch (SQLException e) {
            if (SqlState.isIn(e, "23")
                    && e.getErrorCode() != 0
                    && !after.isEmpty()
                    && run.tokens.find(run.tokens.all(), "IGNORE") >= 0) {
                throw Errors.refused(
                        "IGNORE cannot skip a row across shards once it breaks a constraint. Exclude that row in WHERE. "
                                + run.dispatcher.logical(e).getMessage());
            }
            throw e;
        } finally {
            for (FetchedRows rows : after) {
                rows.close();
            }
        }
    }

    /** Runs the text on copies of the targets' rows, and adds what each copy then holds to {@code after}. */
    private Outcome change(Gathering gathering, Node node, List<Stage> targets, List<FetchedRows> after)
            throws SQLException {
        Workspace space = gathering.open(false);
        try {
            List<ScratchCopy> copies = new ArrayList<>();
            Map<Source, ScratchCopy> names = new HashMap<>();
            for (Stage target : targets) {
                copies.add(ScratchCopy.copy(run, space, target.slice().table(), rows(gathering, target)));
                names.put(target.slice().tables().get(0), copies.get(copies.size() - 1));
            }
            Sql sql = new Sql().add(plan.general().sql(), run, gathering.filler(ScratchCopy.names(names, node)));
            Outcome outcome = NodeSender.sendAndStore(
                    run, space.lease(), sql, copies.get(0).options());
            for (ScratchCopy copy : copies) {
                after.add(copy.rows());
            }
            return copies.get(0).logical(outcome);
        } catch (SQLException e) {
            throw space.logical(e);
        }
    }

    private static FetchedRows rows(Gathering gathering, Stage target) {
        return Objects.requireNonNull(gathering.fetcher.rowsOf(target));
    }
}
