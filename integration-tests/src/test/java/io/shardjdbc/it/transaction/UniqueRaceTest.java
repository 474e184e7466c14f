package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

class UniqueRaceTest {
    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void ofTwoProcessesThatInsertOneValueExactlyOneWins(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {member: {key: id, rule: {type: mod, count: 4}}}")) {
            Sql.execute(db.sharded(), "CREATE TABLE member (id INT PRIMARY KEY, email VARCHAR(40) UNIQUE)");
            List<String> answers;
            try (ChildJvm first = ChildJvm.start(Registrar.class, db.url(), "0");
                    ChildJvm second = ChildJvm.start(Registrar.class, db.url(), "1")) {
                List<ChildJvm> both = List.of(first, second);
                both.forEach(child -> child.awaitLine("ready"));
                both.forEach(child -> child.send("go"));
                answers = Stream.concat(
                                first.awaitSuccess().lines(),
                                second.awaitSuccess().lines())
                        .toList();
            }

            assertThat(answers.stream().filter(line -> line.startsWith("lost ")))
                    .hasSize(Registrar.ADDRESSES)
                    .containsOnly(engine == Engine.POSTGRESQL ? "lost 23505" : "lost 23000");
            assertThat(answers.stream().filter(line -> line.startsWith("won ")))
                    .containsExactlyInAnyOrderElementsOf(
                            Sql.column(db.sharded(), "SELECT CONCAT('won ', id) FROM member"));
            assertThat(Sql.column(db.sharded(), "SELECT email FROM member"))
                    .hasSize(Registrar.ADDRESSES)
                    .doesNotHaveDuplicates();
        }
    }
}
