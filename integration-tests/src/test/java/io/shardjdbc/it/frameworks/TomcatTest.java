package io.shardjdbc.it.frameworks;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.TemporaryFolder;
import java.sql.Connection;
import javax.naming.Context;
import javax.sql.DataSource;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.ContextConfig;
import org.apache.catalina.startup.Tomcat;

class TomcatTest {
    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    @SuppressWarnings("BanJNDI") // the name is ours, and the context is in this JVM
    void theSampleResourceIsFoundByJndiAndClosedWithItsApplication(Engine engine) throws Exception {
        try (Fixture db = Shop.withRows(engine);
                TemporaryFolder base = TemporaryFolder.create("tomcat")) {
            Tomcat tomcat = new Tomcat();
            tomcat.setBaseDir(base.path().toString());
            tomcat.enableNaming();
            StandardContext application =
                    (StandardContext) tomcat.addContext("", base.path().toString());
            application.setConfigFile(base.write("context.xml", Samples.text("context.xml", db))
                    .toUri()
                    .toURL());
            application.setIgnoreAnnotations(true);
            application.getJarScanner().setJarScanFilter((type, jar) -> false);
            application.addLifecycleListener(new ContextConfig());
            tomcat.start();
            DataSource source;
            try {
                Context environment = application.getNamingContextListener().getEnvContext();
                source = (DataSource) environment.lookup("jdbc/shop");
                try (Connection connection = source.getConnection()) {
                    assertThat(Sql.number(connection, "SELECT COUNT(*) FROM orders"))
                            .isEqualTo(10);
                }
            } finally {
                tomcat.stop();
                tomcat.destroy();
            }
            assertThatThrownBy(source::getConnection).hasMessageContaining("closed");
        }
    }
}
