package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.dialect.transaction.TwoPhaseDialect;
import io.shardjdbc.internal.dialect.transaction.TwoPhaseDialect.Hindrance;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Chooses the writer that decides a commit, which is the only one that need not prepare. Thread-safe. */
final class Deciders {
    private final TwoPhaseDialect dialect;
    private final Node defaultNode;
    private final SqlSupplier<Long> schemaVersion;

    /** The version of the schema at which a node had no code that hinders preparing, so that commits need not ask. */
    private final Map<Node, Long> harmlessAt = new ConcurrentHashMap<>();

    Deciders(TwoPhaseDialect dialect, Node defaultNode, SqlSupplier<Long> schemaVersion) {
        this.dialect = dialect;
        this.defaultNode = defaultNode;
        this.schemaVersion = schemaVersion;
    }

    Node choose(List<Participant> writers) throws SQLException {
        // The application's temporary tables and NOTIFY, with which PostgreSQL cannot prepare, are on the default node.
        List<Participant> candidates = new ArrayList<>(writers);
        candidates.sort(Comparator.comparing(branch -> !branch.node().equals(defaultNode)));
        Participant usual = candidates.get(0);
        boolean bound = usual.node().equals(defaultNode) && usual.mustDecide();
        if (!bound && candidates.size() > 1) {
            for (Participant branch : candidates) {
                if (mayBeUnpreparable(branch)) {
                    return branch.node();
                }
            }
        }
        return usual.node();
    }

    private boolean mayBeUnpreparable(Participant branch) throws SQLException {
        Long version = schemaVersion.get();
        if (version.equals(harmlessAt.get(branch.node()))) {
            return false;
        }
        Hindrance hindrance;
        try {
            hindrance = dialect.hindrance(branch.connection());
        } catch (SQLException e) {
            throw TwoPhaseCommit.rolledBack(branch.broken(e));
        }
        if (hindrance == Hindrance.NO_SUCH_CODE) {
            harmlessAt.put(branch.node(), version);
        }
        return hindrance == Hindrance.MAY_HAVE_RUN;
    }

    /** After a failed prepare, which code that was made past the driver may have caused. */
    void forget() {
        harmlessAt.clear();
    }
}
