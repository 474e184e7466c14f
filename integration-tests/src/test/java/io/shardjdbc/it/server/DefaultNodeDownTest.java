package io.shardjdbc.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

class DefaultNodeDownTest {
    @OnEngines({Engine.MARIADB, Engine.MYSQL})
    void theServerStartsAndServesTheOtherNodesRows(Engine engine) throws SQLException, IOException {
        String yaml = "tables: {t: {key: id, rule: {type: mod, count: 2}}}" + Served.USERS;
        try (Fixture db = Fixture.builder(engine).proxied().yaml(yaml).create()) {
            try (Served served = Served.start(db.config());
                    Connection web = served.connect("")) {
                Sql.execute(web, "CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 0), (2, 0)");
            }
            db.proxy(0).down();
            try (Served served = Served.start(db.writeConfig("restarted.yaml", yaml))) {
                for (String driver : List.of("mariadb", "mysql")) {
                    try (Connection web = served.connect(driver, "web", "shop?useServerPrepStmts=true")) {
                        assertThat(web.isValid(0)).isTrue();
                        assertThat(Sql.number(web, "SELECT 1")).isOne();
                        Sql.execute(web, "BEGIN", "UPDATE t SET v = v + 1 WHERE id = 1", "COMMIT");
                        assertThat(Sql.rows(web, "SELECT id FROM t WHERE id = ?", 1))
                                .containsExactly("1");
                        assertThat(Served.failure(web, "SELECT v FROM t WHERE id = 2")
                                        .getMessage())
                                .contains("db0");
                    }
                }
            }
            assertThat(Sql.number(db.node(1), "SELECT v FROM t_1")).isEqualTo(2);
        }
    }
}
