package io.shardjdbc.it.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.commit.CommitObserver;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the packages above rely on, and no SQL statement shows directly. */
class SessionTest {
    /** Three nodes, each with a table t. */
    private static final class Rig implements AutoCloseable {
        final Fixture db;
        final Nodes nodes;
        final Transactions transactions;
        final Session session;

        Rig(Engine engine) throws SQLException {
            db = Fixture.create(engine, 3, "");
            for (int node = 0; node < 3; node++) {
                Sql.execute(db.node(node), "CREATE TABLE t (id INT PRIMARY KEY)");
            }
            Configuration config = ConfigLoader.load(db.config().toString());
            nodes = Nodes.open(config, null, null);
            transactions = new Transactions(Catalog.open(config, nodes));
            session = new Session(transactions);
        }

        int insert(int node, int id) throws SQLException {
            try (Lease lease = session.lease(nodes.all().get(node), Access.WRITE);
                    Statement statement = lease.connection().createStatement()) {
                return lease.run(statement, () -> statement.executeUpdate("INSERT INTO t VALUES (" + id + ")"));
            }
        }

        List<String> committed() throws SQLException {
            List<String> ids = new ArrayList<>();
            for (int node = 0; node < 3; node++) {
                ids.addAll(Sql.column(db.node(node), "SELECT id FROM t ORDER BY id"));
            }
            return ids;
        }

        @Override
        public void close() throws SQLException {
            session.close();
            transactions.close();
            nodes.close();
            db.close();
        }
    }

    private static class Recorder implements CommitObserver {
        final List<String> calls = new ArrayList<>();

        @Override
        public boolean needsDecision() {
            return true;
        }

        @Override
        public void beforeCommit() throws SQLException {
            calls.add("before");
        }

        @Override
        public void partlyUndone() {
            calls.add("undone");
        }

        @Override
        public void ended(Ending ending) {
            calls.add(ending.name());
        }
    }

    @OnEngines
    void aFailedAttemptIsUndoneAndTheTransactionGoesOn(Engine engine) throws SQLException {
        try (Rig rig = new Rig(engine)) {
            Recorder recorder = rig.session.atomically(() -> {
                rig.insert(1, 1);
                Recorder observer = rig.session.observer(Recorder.class, Recorder::new);
                assertThatThrownBy(
                                () -> rig.session.attempt(() -> rig.insert(2, 2) + rig.insert(1, 3) + rig.insert(1, 1)))
                        .isInstanceOf(SQLException.class);
                rig.session.attempt(() -> rig.insert(0, 4) + rig.insert(1, 5) + rig.insert(2, 6));
                return observer;
            });

            assertThat(rig.committed()).containsExactly("4", "1", "5", "6");
            assertThat(recorder.calls).containsExactly("undone", "before", "COMMITTED");
        }
    }

    @OnEngines
    void anObserverThatThrowsRollsTheTransactionBack(Engine engine) throws SQLException {
        try (Rig rig = new Rig(engine)) {
            Recorder veto = new Recorder() {
                @Override
                public void beforeCommit() throws SQLException {
                    throw new SQLException("vetoed");
                }
            };
            rig.session.setAutoCommit(false);
            rig.insert(0, 1);
            rig.insert(1, 2);
            rig.session.observer(Recorder.class, () -> veto);

            assertThatThrownBy(rig.session::commit).hasMessage("vetoed");

            assertThat(veto.calls).containsExactly("ROLLED_BACK");
            rig.insert(1, 3);
            rig.session.commit();
            assertThat(rig.committed()).containsExactly("3");
        }
    }

    @Test
    void aTableThatH2DropsOnCommitLeavesItsCatalogUnlocked() throws SQLException {
        try (Rig rig = new Rig(Engine.H2)) {
            String scratch = "CREATE LOCAL TEMPORARY TABLE scratch (n INT) ON COMMIT DROP TRANSACTIONAL";
            rig.session.atomically(() -> {
                for (int node = 0; node < 2; node++) {
                    rig.session.writing(rig.nodes.all().get(node), connection -> Sql.update(connection, scratch));
                    rig.insert(node, node);
                }
                return true;
            });

            for (int node = 0; node < 2; node++) {
                assertThat(Sql.update(rig.db.node(node), "CREATE TABLE other (n INT)"))
                        .isZero();
            }
        }
    }

    @OnEngines
    void theBarrierWaitsForACommitThatIsUnderWay(Engine engine) throws SQLException {
        try (Rig rig = new Rig(engine)) {
            assertThat(rig.transactions.awaitCommits(Await.PATIENCE)).isTrue();
            rig.session.setAutoCommit(false);
            rig.insert(1, 1);
            Recorder asking = rig.session.observer(Recorder.class, () -> new Recorder() {
                @Override
                public void beforeCommit() throws SQLException {
                    calls.add("passed: " + rig.transactions.awaitCommits(Duration.ofMillis(50)));
                }
            });

            rig.session.commit();

            assertThat(asking.calls).containsExactly("passed: false", "COMMITTED");
            assertThat(rig.transactions.awaitCommits(Await.PATIENCE)).isTrue();
        }
    }
}
