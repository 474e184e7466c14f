package io.shardjdbc.it.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Ports;
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.TcpProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Redis behind an address that moves, with a narrow ACL, and with several replicas. */
class RedisSetupsTest {
    private static final String TABLES =
            "tables: {t: {" + Rig.BY_ID + ", cache: {ttl: 10m}, counters: [], offload: [body]}}";
    private static final String CREATE = "CREATE TABLE t (id INT PRIMARY KEY, body VARCHAR(200))";

    @Test
    void connectionsToADemotedServerAreGivenUp() throws SQLException {
        try (Rig rig = Rig.of(Engine.H2, TABLES);
                Jedis admin = rig.jedis()) {
            Connection db = rig.db().sharded();
            Sql.execute(db, CREATE, "INSERT INTO t VALUES (2, 'first')");
            assertThat(Sql.number(db, "SELECT COUNT(*) FROM t")).isOne();
            List<String> before = driversClients(admin);
            admin.replicaof(Ports.HOST, Ports.free());

            rig.behindItsBack("DELETE FROM t_0");
            assertThat(Sql.number(db, "SELECT COUNT(*) FROM t")).isZero();
            assertThatThrownBy(() -> Sql.execute(db, "INSERT INTO t VALUES (1, 'lost')"))
                    .hasFieldOrPropertyWithValue("SQLState", "58030");
            // Only a new connection can follow the address to the new primary.
            Await.until("the old connections are closed", () -> Collections.disjoint(before, driversClients(admin)));

            admin.replicaofNoOne();
            Sql.execute(db, "INSERT INTO t VALUES (1, 'second')");
            assertThat(Sql.column(db, "SELECT body FROM t")).containsExactly("second");
        }
    }

    private static List<String> driversClients(Jedis admin) {
        return admin.clientList()
                .lines()
                .filter(line -> !line.contains("cmd=client"))
                .map(line -> line.split(" ", 2)[0])
                .toList();
    }

    @Test
    void aCommandThatTheAclDeniesIsNamed() throws SQLException {
        try (Rig rig = Rig.of(Engine.H2, TABLES);
                Jedis admin = rig.jedis()) {
            Sql.execute(rig.db().sharded(), CREATE);
            Set<String> before = admin.keys("*");
            for (String command : List.of(
                    "info",
                    "evalsha",
                    "time",
                    "hset",
                    "hget",
                    "hmget",
                    "hincrby",
                    "hdel",
                    "hscan",
                    "unlink",
                    "get",
                    "mget",
                    "set",
                    "scan",
                    "zadd",
                    "zrem",
                    "zscore",
                    "zrange",
                    "zremrangebyscore",
                    "config")) {
                admin.aclSetUser("default", "-" + command);
                Rig.Printed check = Rig.shard(rig.db().config(), "check");
                admin.aclSetUser("default", "+@all");

                assertThat(check.exitCode()).as(command).isOne();
                assertThat(check.text()).containsIgnoringCase(command);
            }
            assertThat(rig.shard("check")).contains("ok      Redis");
            Await.until("nothing is left", () -> admin.keys("*").equals(before));

            admin.aclSetUser("default", "-@dangerous");
            assertThatThrownBy(() -> Sql.execute(rig.db().sharded(), "DELETE FROM t"))
                    .hasMessageContaining("INFO");
        }
    }

    @Test
    void aValueIsNotCommittedWhileAnyReplicaLacksIt() throws SQLException {
        try (Rig rig = Rig.of(Engine.H2, TABLES);
                Jedis admin = rig.jedis();
                TcpProxy link = TcpProxy.to(rig.redis().port())) {
            admin.configSet("repl-diskless-sync", "no");
            try (RedisServer near = RedisServer.start(
                            "replicaof " + Ports.HOST + " " + rig.redis().port());
                    RedisServer preferred =
                            RedisServer.start("replicaof " + Ports.HOST + " " + link.port(), "replica-priority 1")) {
                Await.until(
                        "both replicas are online",
                        () -> admin.info("replication").split("state=online", -1).length == 3);
                Connection db = rig.db().sharded();
                Sql.execute(db, CREATE, "INSERT INTO t VALUES (1, 'kept')");
                for (RedisServer replica : List.of(near, preferred)) {
                    try (Jedis jedis = Redises.client(replica.url())) {
                        assertThat(jedis.keys("*:value:*")).hasSize(1);
                    }
                }
                link.hold();

                assertThatThrownBy(() -> Sql.execute(db, "INSERT INTO t VALUES (2, 'at risk')"))
                        .hasMessageContaining("1 of 2 replicas");
                assertThat(Sql.column(db, "SELECT id FROM t")).containsExactly("1");
            }
        }
    }
}
