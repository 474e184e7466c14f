package io.shardjdbc.it.frameworks;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.arjuna.recovery.AtomicActionRecoveryModule;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import io.shardjdbc.ShardXADataSource;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.TemporaryFolder;
import jakarta.transaction.RollbackException;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import javax.sql.XAConnection;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** Two clusters, each of two nodes, as the two resources of a JTA transaction. */
class NarayanaTest {
    private static final String TOTALS = "SELECT DISTINCT total FROM orders";

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void commitsOrUndoesBothResourcesAndRecoversAfterACrash(Engine engine) throws Exception {
        try (Fixture first = Shop.withRows(engine);
                Fixture second = Shop.withRows(engine);
                TemporaryFolder log = TemporaryFolder.create("narayana")) {
            try (ChildJvm crashing =
                    ChildJvm.start(Application.class, "work", log.path().toString(), first.url(), second.url())) {
                assertThat(crashing.awaitExit()).as(crashing.output()).isEqualTo(Application.CRASHED);
            }
            assertThat(Sql.column(second.sharded(), TOTALS))
                    .as("while in doubt")
                    .containsExactly("2");

            try (ChildJvm restarted =
                    ChildJvm.start(Application.class, "recover", log.path().toString(), first.url(), second.url())) {
                restarted.awaitSuccess();
            }
            assertThat(Sql.column(first.sharded(), TOTALS)).containsExactly("5");
            assertThat(Sql.column(second.sharded(), TOTALS)).containsExactly("5");
        }
    }

    /** In a JVM of its own, to be able to die between the decision and the commits. */
    static final class Application {
        static final int CRASHED = 42;

        private final TransactionManager manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
        private final XAConnection first;
        private final XAConnection second;

        private Application(String firstUrl, String secondUrl) throws SQLException {
            first = connect(firstUrl);
            second = connect(secondUrl);
        }

        public static void main(String[] arguments) throws Exception {
            arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier("shop");
            arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
            for (String store : Arrays.asList(null, "communicationStore", "stateStore")) {
                BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, store)
                        .setObjectStoreDir(arguments[1]);
            }
            Application application = new Application(arguments[2], arguments[3]);
            if (arguments[0].equals("work")) {
                application.work();
            } else {
                application.recover();
            }
            System.exit(0);
        }

        private static XAConnection connect(String url) throws SQLException {
            ShardXADataSource source = new ShardXADataSource();
            source.setUrl(url);
            return source.getXAConnection();
        }

        private void work() throws Exception {
            manager.begin();
            setTotals(first, first.getXAResource(), 1);
            manager.commit();
            assertThat(totals()).as("one phase").startsWith("1");

            setBoth(2, second.getXAResource());
            manager.commit();
            setBoth(3, second.getXAResource());
            manager.rollback();
            setBoth(4, new FaultyResource(second.getXAResource(), "prepare", () -> {
                throw new XAException(XAException.XAER_RMERR);
            }));
            assertThatThrownBy(manager::commit).isInstanceOf(RollbackException.class);
            assertThat(totals()).isEqualTo("2 2");

            setBoth(
                    5,
                    new FaultyResource(
                            second.getXAResource(),
                            "commit",
                            () -> Runtime.getRuntime().halt(CRASHED)));
            manager.commit();
        }

        private void recover() throws Exception {
            XAResource[] resources = {first.getXAResource(), second.getXAResource()};
            XARecoveryModule module = new XARecoveryModule();
            module.addXAResourceRecoveryHelper(new XAResourceRecoveryHelper() {
                @Override
                public boolean initialise(String ignored) {
                    return true;
                }

                @Override
                public XAResource[] getXAResources() {
                    return resources;
                }
            });
            recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryBackoffPeriod(1);
            recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryListener(false);
            recoveryPropertyManager
                    .getRecoveryEnvironmentBean()
                    .setRecoveryModules(List.of(new AtomicActionRecoveryModule(), module));
            RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT).scan();
            assertThat(resources[1].recover(XAResource.TMSTARTRSCAN)).isEmpty();
        }

        private void setBoth(int total, XAResource secondResource) throws Exception {
            manager.begin();
            setTotals(first, first.getXAResource(), total);
            setTotals(second, secondResource, total);
        }

        private void setTotals(XAConnection xa, XAResource resource, int total) throws Exception {
            manager.getTransaction().enlistResource(resource);
            try (Connection connection = xa.getConnection()) {
                Sql.update(connection, "UPDATE orders SET total = ?", total);
                assertThatThrownBy(connection::commit).isInstanceOf(SQLException.class);
            }
        }

        private String totals() throws SQLException {
            return String.join(",", Sql.column(first.getConnection(), TOTALS)) + " "
                    + String.join(",", Sql.column(second.getConnection(), TOTALS));
        }
    }
}
