package io.shardjdbc.it.applications;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.Session;
import org.springframework.session.jdbc.JdbcIndexedSessionRepository;
import org.springframework.transaction.support.TransactionTemplate;

class SpringSessionTest {
    @OnEngines({MARIADB, POSTGRESQL})
    void sessionsAreFoundRenamedAndExpired(Engine engine) throws Exception {
        List<Object> seen = Deployment.compare(
                engine,
                SpringSessionTest::run,
                "SPRING_SESSION.PRIMARY_ID",
                "SPRING_SESSION_ATTRIBUTES.SESSION_PRIMARY_ID");
        assertThat(seen).startsWith(true, "two books", true);
    }

    private static List<?> run(Deployment database) {
        database.runScript("org/springframework/session/jdbc", "schema-mysql.sql", "schema-postgresql.sql");
        JdbcIndexedSessionRepository sessions = new JdbcIndexedSessionRepository(
                database.jdbc(), new TransactionTemplate(new JdbcTransactionManager(database.pool())));
        List<Object> seen = use(sessions);
        sessions.cleanUpExpiredSessions();
        seen.add(database.jdbc()
                .queryForList("SELECT PRINCIPAL_NAME, COUNT(*) n FROM SPRING_SESSION GROUP BY 1 ORDER BY 1"));
        seen.add(database.jdbc().queryForObject("SELECT COUNT(*) FROM SPRING_SESSION_ATTRIBUTES", Long.class));
        return seen;
    }

    private static <S extends Session> List<Object> use(FindByIndexNameSessionRepository<S> sessions) {
        List<String> ids = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            S session = sessions.createSession();
            session.setAttribute(FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME, "user " + i % 3);
            session.setAttribute("cart", "a book");
            session.setAttribute("theme", "dark");
            if (i >= 32) {
                session.setLastAccessedTime(Instant.now().minus(Duration.ofDays(1)));
            }
            sessions.save(session);
            ids.add(session.getId());
        }
        S session = sessions.findById(ids.get(0));
        String renamed = session.changeSessionId();
        session.setAttribute("cart", "two books");
        session.removeAttribute("theme");
        sessions.save(session);
        sessions.deleteById(ids.get(1));
        return new ArrayList<>(List.of(
                sessions.findById(ids.get(0)) == null,
                sessions.findById(renamed).<String>getAttribute("cart"),
                sessions.findById(ids.get(1)) == null,
                sessions.findById(renamed).getAttributeNames(),
                sessions.findByPrincipalName("user 1").size()));
    }
}
