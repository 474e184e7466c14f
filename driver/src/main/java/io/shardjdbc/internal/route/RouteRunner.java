package io.shardjdbc.internal.route;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.AnyNodeRead;
import io.shardjdbc.internal.execute.ChangeCollision;
import io.shardjdbc.internal.execute.MissingShards;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.OneState;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.TableChanged;
import io.shardjdbc.internal.execute.read.FirstRowsLocker;
import io.shardjdbc.internal.execute.read.Reads;
import io.shardjdbc.internal.execute.read.Workspace;
import io.shardjdbc.internal.execute.redis.RedisBackedStatement;
import io.shardjdbc.internal.execute.write.Inserts;
import io.shardjdbc.internal.execute.write.KeyEnforcer;
import io.shardjdbc.internal.execute.write.Modifications;
import io.shardjdbc.internal.execute.write.SharedClock;
import io.shardjdbc.internal.execute.write.SnapshotIsolation;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.monitor.RouteKind;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;

/**
 * Runs a planned statement by its {@link Route}. One whose key is a single value goes to its shard first thing, and
 * makes no route.
 */
public final class RouteRunner {
    private static final int MOST_PLANS = 5;

    private RouteRunner() {}

    public static Outcome execute(StatementRun first) throws SQLException {
        StatementRun run = first;
        for (int attempt = 1; ; attempt++) {
            try {
                return AnyNodeRead.unlessSilent(
                        run, each -> each.compiled.plan == null ? asItStands(each) : withClock(each));
            } catch (TableChanged e) {
                if (attempt == MOST_PLANS) {
                    throw first.dispatcher.afterLastPlan(e);
                }
            } catch (SQLException e) {
                boolean goesElsewhere = attempt == 1 && AnyNodeRead.mayRepeat(run, e);
                if (attempt == MOST_PLANS || !(goesElsewhere || ChangeCollision.explains(run, e))) {
                    KeyEnforcer.awaitDuplicate(run, e);
                    throw e;
                }
            }
            run = first.dispatcher.start(first.prepared, first.parameters, first.options);
        }
    }

    private static Outcome withClock(StatementRun run) throws SQLException {
        return PruningClock.isRead(run) ? SharedClock.during(run, () -> lockingFirstRows(run)) : lockingFirstRows(run);
    }

    private static Outcome lockingFirstRows(StatementRun run) throws SQLException {
        FirstRowsLocker locker = FirstRowsLocker.of(run);
        if (locker == null) {
            return asItStands(run);
        }
        return keepingLocks(run, () -> {
            Sql confined = locker.lock();
            if (confined == null) {
                return asItStands(run.with(run.parameters));
            }
            // The row policies are already in these tokens.
            PreparedText text =
                    new PreparedText(Tokens.of(confined.text(), run.tokens.syntax()), run.prepared.precompiled, true);
            return run.dispatcher.nested(text, confined.bindings(), run.options);
        });
    }

    /** Runs a statement whose locks must last until its end, which in autocommit takes a transaction. */
    private static Outcome keepingLocks(StatementRun run, SqlSupplier<Outcome> steps) throws SQLException {
        return run.session.inTransaction()
                ? SnapshotIsolation.asOneStatement(run, steps)
                : SnapshotIsolation.atomically(run, () -> steps.get().stored());
    }

    private static Outcome asItStands(StatementRun run) throws SQLException {
        return run.metered(RouteRunner::withRedis);
    }

    private static Outcome withRedis(StatementRun run) throws SQLException {
        return run.compiled.usesRedis ? RedisBackedStatement.run(run, () -> follow(run)) : follow(run);
    }

    private static Outcome follow(StatementRun run) throws SQLException {
        Plan plan = run.compiled.plan;
        if (plan == null) {
            run.kind = RouteKind.UNTOUCHED;
            run.dispatcher.lastWasSentAlone = run.ids == null;
            return onDefaultNode(run, run.access());
        }
        if (run.parameters.length < run.tokens.parameterCount()) {
            throw Errors.of("The statement has a parameter, so it must be prepared.", "42000", 0);
        }
        if (plan instanceof Plan.Read read) {
            return UnfoundRows.judge(run, read(run, read));
        }
        if (plan instanceof Insertion insertion) {
            return MissingShards.follow(run, () -> insert(run, insertion));
        }
        return plan instanceof Modification change ? UnfoundRows.judge(run, change(run, change)) : reject(run);
    }

    private static Outcome onDefaultNode(StatementRun run, Access access) throws SQLException {
        String text = run.textOn(run.defaultNode());
        return NodeSender.send(run, AnyNodeRead.lease(run, access), text, run.parameters, run.options);
    }

    /** Gets the database's own error for a statement that cannot be valid, and undoes it if it was after all. */
    private static Outcome reject(StatementRun run) throws SQLException {
        return run.session.atomically(() -> {
            onDefaultNode(run, Access.WRITE).close();
            run.cluster.catalog().invalidate();
            throw Errors.refused("The table's columns are not those that the driver knew. Run the statement again.");
        });
    }

    private static Outcome read(StatementRun run, Plan.Read plan) throws SQLException {
        Placement point = Locator.point(run);
        return point != null ? Reads.direct(run, point) : MissingShards.follow(run, () -> search(run, plan));
    }

    private static Outcome search(StatementRun run, Plan.Read plan) throws SQLException {
        Outcome hinted = plan.direct().looksUp() ? HintedRead.attempt(run, plan) : null;
        if (hinted != null) {
            return hinted;
        }
        if (SerializableRead.applies(run)) {
            Placement only = new Locator(run, Lookups.Trust.NONE).direct();
            return only != null ? Reads.direct(run, only) : SerializableRead.run(run, () -> search(run, plan));
        }
        if (plan.locking() != Plan.Locking.NONE) {
            return lockingRead(run, plan);
        }
        Lookups.Trust trust = Lookups.Trust.ofPlainReads(run);
        SqlSupplier<Outcome> read = () -> read(run, plan, new Locator(run, trust));
        return plan.direct().looksUp() && trust == Lookups.Trust.CONFIRMED ? OneState.read(run, read) : read.get();
    }

    private static Outcome lockingRead(StatementRun run, Plan.Read plan) throws SQLException {
        if (plan.locking() == Plan.Locking.SKIPPING) {
            // A row that is being moved is locked. And to keep the entry of a skipped row would hold up its owner.
            return read(run, plan, new Locator(run, Lookups.Trust.LATEST));
        }
        Locator locator = new Locator(run, Lookups.Trust.LOCKED);
        Placement only = plan.direct().looksUp() ? null : locator.direct();
        return only != null
                ? Reads.direct(run, only)
                : keepingLocks(
                        run,
                        () -> MovingRows.follow(
                                run, locator, plan.direct().tables(), plan.matching(), () -> read(run, plan, locator)));
    }

    static Outcome read(StatementRun run, Plan.Read plan, Locator locator) throws SQLException {
        Route route = Route.ofRead(run, locator, plan);
        if (route instanceof Route.OnOneNode direct) {
            return Reads.direct(run, direct.placement());
        }
        run.kind = route.kind();
        try {
            if (route instanceof Route.Merged merged) {
                return Outcome.of(merged.merging().open());
            }
            if (route instanceof Route.Stitched stitched) {
                Cursor rows = stitched.stitching().open();
                if (rows != null) {
                    return Outcome.of(rows);
                }
                run.kind = Route.ofAnyRead(plan).kind();
            }
            return Reads.gathered(run, locator, plan);
        } catch (SQLException e) {
            throw Reads.blame(run, locator, e);
        }
    }

    private static Outcome insert(StatementRun run, Insertion plan) throws SQLException {
        run.catchUpIfOutdated();
        Inserts inserts = new Inserts(run, plan);
        List<NewRow> rows = inserts.prepare(List.of(run));
        if (rows != null && plan.isPoint(rows.size())) {
            return inserts.point(rows);
        }
        Route route = Route.ofInsert(plan, rows);
        run.kind = route.kind();
        if (route instanceof Route.Inserted inserted) {
            return inserts.scatter(inserted.rows());
        }
        return route instanceof Route.Upserted upserted ? inserts.upsert(upserted.rows()) : inserts.onScratch();
    }

    private static Outcome change(StatementRun run, Modification plan) throws SQLException {
        KeyEnforcer.requireWritable(run);
        Modifications changes = new Modifications(run, plan);
        Placement point = Route.pointOfChange(run, plan);
        if (point != null) {
            return changes.send(point, run.options);
        }
        Locator locator = new Locator(run, plan.inPlace() ? Lookups.Trust.NONE : Lookups.Trust.HINT);
        Route route = changes.mustLockFirst() ? null : Route.ofChangeAtOnce(run, locator, plan);
        if (route instanceof Route.Gathered gathered) {
            run.kind = route.kind();
            return MissingShards.follow(run, () -> changes.inPlace(locator, gathered.written()));
        }
        if (route instanceof Route.OnOneNode direct && !locator.lookups.missed() && !MissingShards.any(run)) {
            Outcome outcome = changes.send(direct.placement(), run.options);
            // A row that was looked up without a lock may have moved since.
            if (locator.lookups.made().isEmpty() || outcome.updateCount() > 0) {
                return outcome;
            }
        }
        return SnapshotIsolation.atomically(
                run, () -> MissingShards.follow(run, () -> changeInSteps(run, plan, changes)));
    }

    private static Outcome changeInSteps(StatementRun run, Modification plan, Modifications changes)
            throws SQLException {
        Workspace.reserve(run);
        Locator locator = new Locator(run, Lookups.Trust.LOCKED);
        Route route = Route.ofChangeInSteps(locator, plan);

        SqlSupplier<Outcome> steps = () -> MovingRows.follow(run, locator, plan.targets(), plan.matching(), () -> {
            run.kind = route.kind();
            Outcome outcome = route instanceof Route.Scattered scattered ? changes.scatter(scattered.places()) : null;
            if (outcome != null) {
                return outcome;
            }
            run.kind = Route.ofAnyChange(plan).kind();
            return changes.onScratch(locator);
        });
        return route.kind() == RouteKind.SCATTER ? SharedClock.during(run, steps) : steps.get();
    }
}
