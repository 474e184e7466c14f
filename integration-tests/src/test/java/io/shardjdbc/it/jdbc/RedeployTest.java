package io.shardjdbc.it.jdbc;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL_MARIADB_DRIVER;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.ShardDataSource;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

class RedeployTest {
    @OnEngines({MARIADB, MYSQL_MARIADB_DRIVER})
    void anUndeployedApplicationLeavesNoClassLoaderBehind(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 2}}}")) {
            Sql.execute(db.sharded(), "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9))");
            // With soft references kept for no time, as under memory pressure.
            try (ChildJvm server =
                    ChildJvm.start(List.of("-XX:SoftRefLRUPolicyMSPerMB=0"), Container.class, db.url())) {
                assertThat(server.awaitSuccess()).contains("collected");
            }
        }
    }

    /** Deploys the application in a class loader of its own, on a thread that lives on. */
    static final class Container {
        public static void main(String[] arguments) throws Exception {
            WeakReference<ClassLoader> loader = deployAndUndeploy(arguments[0]);
            for (int i = 0; i < 300 && !loader.refersTo(null); i++) {
                System.gc();
                Thread.sleep(100);
            }
            System.out.println(
                    loader.refersTo(null)
                            ? "collected"
                            : "kept; " + Thread.getAllStackTraces().keySet());
        }

        private static WeakReference<ClassLoader> deployAndUndeploy(String url) throws Exception {
            List<URL> path = new ArrayList<>();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                // Connector/J's own cleanup thread would hold the loader, and so would Druid's MBean.
                if (!entry.contains("mysql-connector") && !entry.contains("druid")) {
                    path.add(new File(entry).toURI().toURL());
                }
            }
            try (URLClassLoader loader =
                    new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
                Thread.currentThread().setContextClassLoader(loader);
                loader.loadClass(Application.class.getName())
                        .getMethod("run", String.class)
                        .invoke(null, url);
                Thread.currentThread().setContextClassLoader(null);
                return new WeakReference<>(loader);
            }
        }

        private Container() {}
    }

    /** Closes its data source but forgets a connection; then its drivers are deregistered, as containers do. */
    public static final class Application {
        public static void run(String url) throws SQLException {
            try (ShardDataSource source = new ShardDataSource()) {
                source.setUrl(url);
                try (Connection connection = source.getConnection(null, "of its own cluster")) {
                    work(connection);
                }
            }
            work(DriverManager.getConnection(url));
            for (Driver driver : Collections.list(DriverManager.getDrivers())) {
                DriverManager.deregisterDriver(driver);
            }
        }

        private static void work(Connection connection) throws SQLException {
            Sql.execute(
                    connection,
                    "INSERT INTO t (name) VALUES ('a'), ('b')",
                    "SELECT * FROM t ORDER BY name",
                    "SELECT * FROM t WHERE id = 1");
        }

        private Application() {}
    }
}
