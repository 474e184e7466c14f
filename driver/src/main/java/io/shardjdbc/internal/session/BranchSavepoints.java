package io.shardjdbc.internal.session;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.transaction.SessionDialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * The real savepoints of one branch. Each is set just before the first work that a point may have to undo there, so one
 * stands for all the points that opened since the one before it. They are named by depth, never by the application.
 */
final class BranchSavepoints {
    /** For each savepoint, the id of the latest point that it stands for. */
    private final List<Integer> marks = new ArrayList<>();

    /** The latest point for which the start of the branch stands, or 0. */
    private final int start;

    /** How many savepoints the server may still have. They are released only when their name is needed again. */
    private int onServer;

    BranchSavepoints(int start) {
        this.start = start;
    }

    /** Makes sure that the branch can be rolled back to each of the points, of which there is at least one. */
    void cover(List<RollbackPoint> points, Connection connection, SessionDialect dialect) throws SQLException {
        int innermost = points.get(points.size() - 1).id();
        if (below(marks.size()) >= innermost) {
            return;
        }
        while (!marks.isEmpty() && !isNeeded(marks.size() - 1, points)) {
            marks.remove(marks.size() - 1);
        }
        int depth = marks.size();
        if (depth < onServer) {
            dialect.replaceSavepoint(connection, name(depth));
        } else {
            Queries.execute(connection, "SAVEPOINT " + name(depth));
        }
        marks.add(innermost);
        onServer = depth + 1;
    }

    private int below(int depth) {
        return depth == 0 ? start : marks.get(depth - 1);
    }

    private boolean isNeeded(int depth, List<RollbackPoint> points) {
        for (int i = points.size() - 1; i >= 0; i--) {
            int id = points.get(i).id();
            if (id <= marks.get(depth)) {
                return id > below(depth);
            }
        }
        return false;
    }

    /** Whether the whole branch is younger than the point. */
    boolean startsWithin(RollbackPoint point) {
        return point.id() <= start;
    }

    boolean hasWorkWithin(RollbackPoint point) {
        return point.id() <= below(marks.size());
    }

    void rollBackTo(RollbackPoint point, Connection connection) throws SQLException {
        while (below(marks.size() - 1) >= point.id()) {
            marks.remove(marks.size() - 1);
        }
        onServer = marks.size();
        Queries.execute(connection, "ROLLBACK TO SAVEPOINT " + name(marks.size() - 1));
    }

    private static String name(int depth) {
        return "shard_" + depth;
    }
}
