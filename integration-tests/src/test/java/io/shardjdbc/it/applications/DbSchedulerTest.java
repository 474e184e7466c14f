package io.shardjdbc.it.applications;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerBuilder;
import com.github.kagkarlsson.scheduler.jdbc.MySQL8JdbcCustomization;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class DbSchedulerTest {
    private static final int TASKS = 30;

    @OnEngines({MARIADB, POSTGRESQL})
    void twoSchedulersThatFetchAndThenLockRunEachTaskOnce(Engine engine) throws Exception {
        assertEachRunsOnce(engine, builder -> builder.pollUsingFetchAndLockOnExecute(0.5, 3));
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void twoSchedulersThatLockAndFetchRunEachTaskOnce(Engine engine) throws Exception {
        // On MariaDB, plain or not, the library offers this mode only in MySQL's name.
        assertEachRunsOnce(
                engine,
                builder -> (engine == MARIADB ? builder.jdbcCustomization(new MySQL8JdbcCustomization(true)) : builder)
                        .pollUsingLockAndFetch(0.5, 1));
    }

    private static void assertEachRunsOnce(Engine engine, UnaryOperator<SchedulerBuilder> polling) throws Exception {
        assertThat(Deployment.compare(engine, database -> run(database, polling), "scheduled_tasks.task_instance"))
                .isEqualTo(IntStream.range(0, TASKS).boxed().toList());
    }

    private static List<?> run(Deployment database, UnaryOperator<SchedulerBuilder> polling) {
        // The library's jar has no script.
        boolean postgres = database.engine() == POSTGRESQL;
        database.jdbc().execute("""
                CREATE TABLE scheduled_tasks (
                  task_name VARCHAR(100), task_instance VARCHAR(100), PRIMARY KEY (task_name, task_instance),
                  version BIGINT NOT NULL, picked BOOLEAN NOT NULL, picked_by VARCHAR(50), consecutive_failures INT,
                  task_data %s, execution_time %s, last_heartbeat %2$s, last_success %2$s, last_failure %2$s)""".formatted(postgres ? "BYTEA" : "BLOB", postgres ? "TIMESTAMPTZ" : "DATETIME(6)"));
        database.jdbc().execute("CREATE INDEX due ON scheduled_tasks (execution_time)");
        Queue<Integer> ran = new ConcurrentLinkedQueue<>();
        OneTimeTask<Integer> task =
                Tasks.oneTime("mail", Integer.class).execute((instance, context) -> ran.add(instance.getData()));
        List<Scheduler> schedulers = Stream.generate(() -> polling.apply(Scheduler.create(database.pool(), task))
                        .threads(3)
                        .pollingInterval(Duration.ofMillis(200))
                        .alwaysPersistTimestampInUTC()
                        .build())
                .limit(2)
                .toList();
        Instant now = Instant.now();
        for (int i = 0; i < 2 * TASKS; i++) {
            Instant due = i < TASKS ? now.minusSeconds(i) : now.plus(Duration.ofDays(1));
            schedulers.get(0).scheduleIfNotExists(task.instance("to " + i, i), due);
        }
        try {
            schedulers.forEach(Scheduler::start);
            Await.until(
                    "only the later tasks are left",
                    () -> database.jdbc().queryForObject("SELECT COUNT(*) FROM scheduled_tasks", Integer.class)
                            == TASKS);
        } finally {
            schedulers.forEach(Scheduler::stop);
        }
        return ran.stream().sorted().toList();
    }
}
