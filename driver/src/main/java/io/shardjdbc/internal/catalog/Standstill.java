package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Cancellation;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/**
 * Lets snapshots of several nodes be taken at a time when no statement on some tables begins or ends, in any process. A
 * transaction that commits meanwhile has then seen only what was decided before. So no snapshot has a commit that rests on
 * one which another snapshot lacks, as a child row does on its parent.
 *
 * <p>Unlike a schema change, it does not wait for the statements that are at work, since one may need a row of a transaction
 * that the fence holds up. It is enough that they are still at work afterwards.
 */
public final class Standstill {
    private Standstill() {}

    /**
     * Runs the action until a run was such a time. Statements on the tables wait meanwhile.
     *
     * @param locked keeps to one connection on the default node, in autocommit
     */
    public static void during(Catalog catalog, Databases locked, List<String> tables, SqlAction snapshots)
            throws SQLException {
        try (Locks locks = new Locks(catalog, locked, false, Cancellation.NEVER)) {
            locks.takeFences(tables);
            SqlAction pause = ChangeWait.begin(catalog.layout(), tables, false)::pause;
            Set<?> atWork = call(catalog, tables).raiseEpochs(false).findBusy(locked.access(), pause);
            Set<?> before;
            do {
                snapshots.run();
                before = atWork;
                atWork = before.isEmpty() ? before : call(catalog, tables).findBusy(locked.access(), pause);
            } while (!atWork.containsAll(before));
        }
    }

    private static RollCall call(Catalog catalog, List<String> tables) throws SQLException {
        return new RollCall(catalog, ChangeNotice.about(tables, true));
    }
}
