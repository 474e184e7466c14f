package io.shardjdbc.it.server;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.cli.Main;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;

class ServerReshardTest {
    @OnEngines(MARIADB)
    void aServerFollowsToANewNodeAndKeepsItsClients(Engine engine) throws Exception {
        String yaml =
                "database: shop\nusers: {web: {password: web-pw}}\ntables: {t: {key: id, rule: {type: mod, count: 2}}}";
        try (Fixture db = Fixture.create(engine, 2, yaml)) {
            String twoNodes = Files.readString(db.config());
            Path config = Files.writeString(db.config(), twoNodes.replaceFirst("(?m)^  db1:.*\n", ""));
            try (Served server = Served.start(config);
                    Connection client = server.connect("")) {
                Sql.execute(client, "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");

                Files.writeString(config, twoNodes);
                assertThat(Main.commandLine()
                                .setOut(new PrintWriter(Writer.nullWriter()))
                                .execute("reshard", "--config=" + config, "--to=" + config, "--max-wait=10"))
                        .isZero();

                Sql.execute(client, "INSERT INTO t VALUES (3), (4)");
                assertThat(Sql.column(client, "SELECT id FROM t ORDER BY id")).containsExactly("1", "2", "3", "4");
                assertThat(Sql.column(db.node(1), "SELECT id FROM t_1 ORDER BY id"))
                        .containsExactly("1", "3");
            }
        }
    }
}
