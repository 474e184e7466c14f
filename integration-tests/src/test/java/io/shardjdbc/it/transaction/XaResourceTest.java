package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.ShardXADataSource;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import javax.sql.XAConnection;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** The test plays the transaction manager. */
class XaResourceTest {
    /** With both parts as long as XA allows. */
    private record Name(int number) implements Xid {
        @Override
        public int getFormatId() {
            return -number;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            byte[] bytes = new byte[MAXGTRIDSIZE];
            Arrays.fill(bytes, (byte) -number);
            return bytes;
        }

        @Override
        public byte[] getBranchQualifier() {
            return new byte[MAXBQUALSIZE];
        }
    }

    private static ShardXADataSource source(Fixture db) {
        ShardXADataSource source = new ShardXADataSource();
        source.setUrl(db.url());
        return source;
    }

    private static XAResource transfer(XAConnection connection, Xid xid, int from, int to)
            throws SQLException, XAException {
        XAResource resource = connection.getXAResource();
        resource.start(xid, XAResource.TMNOFLAGS);
        try (Connection handle = connection.getConnection()) {
            Bank.move(handle, from, to, 10);
            assertThatThrownBy(handle::commit).isInstanceOf(SQLException.class);
        }
        resource.end(xid, XAResource.TMSUCCESS);
        return resource;
    }

    private static List<String> changed(Fixture db) throws SQLException {
        return Sql.rows(db.sharded(), "SELECT id, balance FROM account WHERE balance <> 100 ORDER BY id");
    }

    @OnEngines
    void aManagerCommitsInOneOrTwoPhasesOrRollsBack(Engine engine) throws SQLException, XAException {
        try (Fixture db = Bank.open(engine);
                ShardXADataSource source = source(db)) {
            XAConnection connection = source.getXAConnection();
            transfer(connection, new Name(2), 1, 0).commit(new Name(2), true);
            XAResource resource = transfer(connection, new Name(3), 3, 2);
            assertThat(resource.prepare(new Name(3))).isEqualTo(XAResource.XA_OK);
            assertThat(Bank.prepared(db)).hasSize(2);
            resource.commit(new Name(3), false);
            transfer(connection, new Name(4), 5, 4).rollback(new Name(4));
            transfer(connection, new Name(5), 7, 6).prepare(new Name(5));
            resource.rollback(new Name(5));

            resource.start(new Name(6), XAResource.TMNOFLAGS);
            Bank.balance(connection.getConnection(), 1);
            resource.end(new Name(6), XAResource.TMSUCCESS);
            assertThat(resource.prepare(new Name(6))).isEqualTo(XAResource.XA_RDONLY);

            assertThatThrownBy(() -> resource.commit(new Name(7), false))
                    .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_NOTA);
            assertThat(resource.recover(XAResource.TMSTARTRSCAN)).isEmpty();
            connection.close();
            assertThat(changed(db)).containsExactly("0|110", "1|90", "2|110", "3|90");
            assertThat(Bank.prepared(db)).isEmpty();
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void aPreparedTransactionWaitsForItsManagerThroughARestart(Engine engine) throws SQLException, XAException {
        try (Fixture db = Bank.open(engine)) {
            db.sharded().close();
            try (ShardXADataSource source = source(db)) {
                for (int number = 2; number <= 3; number++) {
                    XAConnection connection = source.getXAConnection();
                    transfer(connection, new Name(number), 2 * number, 2 * number + 1)
                            .prepare(new Name(number));
                    connection.close();
                }
            }
            try (ShardXADataSource source = source(db)) {
                XAConnection connection = source.getXAConnection();
                XAResource resource = connection.getXAResource();
                Xid[] found = resource.recover(XAResource.TMSTARTRSCAN);
                assertThat(found).extracting(Xid::getFormatId).containsExactlyInAnyOrder(-2, -3);
                assertThat(Bank.prepared(db)).hasSize(4);

                resource.commit(new Name(2), false);
                resource.rollback(found[0].getFormatId() == -3 ? found[0] : found[1]);

                Bank.awaitRecovery(db);
                assertThat(resource.recover(XAResource.TMSTARTRSCAN)).isEmpty();
                connection.close();
            }
            assertThat(changed(db)).containsExactly("4|90", "5|110");
        }
    }
}
