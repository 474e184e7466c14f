package io.shardjdbc.it.server;

import io.shardjdbc.it.differential.ConformanceSuite;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.TestFactory;

/** The shop through the server, against a plain database that is reached by the same driver with the same options. */
class ServerConformanceTest {
    private static final Deque<AutoCloseable> OPEN = new ArrayDeque<>();

    @TestFactory
    Stream<DynamicContainer> answersAsOneDatabaseDoes() throws SQLException, IOException {
        List<DynamicContainer> clients = new ArrayList<>();
        for (Engine engine :
                Engine.tested(Engine.MARIADB, Engine.MYSQL_MARIADB_DRIVER).toList()) {
            Fixture db = own(ConformanceSuite.fixture(engine, tables -> tables + Served.USERS));
            Served served = own(Served.start(db.config()));
            Sql.execute(db.plain(), ConformanceSuite.setup(engine));
            Sql.execute(own(served.connect("")), ConformanceSuite.setup(engine));
            for (String driver : List.of("mariadb", "mysql")) {
                for (String options : List.of("?useServerPrepStmts=false", "?useServerPrepStmts=true")) {
                    String url = db.plainUrl().replace("mariadb", driver) + options;
                    Connection plain = own(DriverManager.getConnection(url, Server.USER, Server.PASSWORD));
                    Connection client = own(served.connect(driver, "web", "shop" + options));
                    clients.add(DynamicContainer.dynamicContainer(
                            engine + " " + driver + options,
                            ConformanceSuite.cases(engine, plain, client)
                                    // The others have no parameter, and would be sent as text again.
                                    .filter(test -> options.endsWith("false")
                                            || test.getDisplayName().contains("?["))));
                }
            }
        }
        return clients.stream();
    }

    private static <T extends AutoCloseable> T own(T resource) {
        OPEN.push(resource);
        return resource;
    }

    @AfterAll
    static void close() throws Exception {
        while (!OPEN.isEmpty()) {
            OPEN.pop().close();
        }
    }
}
