package io.shardjdbc.it.applications;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.quartz.CronScheduleBuilder;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.utils.ConnectionProvider;
import org.quartz.utils.DBConnectionManager;

class QuartzTest {
    private static final int JOBS = 12;
    private static final Queue<Integer> FIRED = new ConcurrentLinkedQueue<>();

    public static final class Report implements Job {
        @Override
        public void execute(JobExecutionContext context) {
            FIRED.add(context.getMergedJobDataMap().getInt("number"));
        }
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void aClusteredStoreFiresEachTriggerOnce(Engine engine) throws Exception {
        List<Object> seen = Deployment.compare(
                engine,
                QuartzTest::run,
                "QRTZ_TRIGGERS.TRIGGER_NAME",
                "QRTZ_SIMPLE_TRIGGERS.TRIGGER_NAME",
                "QRTZ_CRON_TRIGGERS.TRIGGER_NAME",
                "QRTZ_FIRED_TRIGGERS.ENTRY_ID",
                "QRTZ_JOB_DETAILS.JOB_NAME");
        assertThat(seen.get(0)).isEqualTo(IntStream.range(0, JOBS).boxed().toList());
    }

    private static List<?> run(Deployment database) throws Exception {
        FIRED.clear();
        database.runScript("org/quartz/impl/jdbcjobstore", "tables_mysql_innodb.sql", "tables_postgres.sql");
        Scheduler scheduler = new StdSchedulerFactory(settings(database)).getScheduler();
        try {
            for (int i = 0; i < JOBS; i++) {
                scheduler.scheduleJob(
                        JobBuilder.newJob(Report.class)
                                .withIdentity("report " + i)
                                .usingJobData("number", i)
                                .build(),
                        Set.of(
                                TriggerBuilder.newTrigger()
                                        .withIdentity("once " + i, "now")
                                        .build(),
                                TriggerBuilder.newTrigger()
                                        .withIdentity("rarely " + i, "later")
                                        .withSchedule(CronScheduleBuilder.cronSchedule("0 0 0 1 1 ? 2099"))
                                        .build()),
                        false);
            }
            scheduler.start();
            Await.until(
                    "the triggers are spent",
                    () -> scheduler
                            .getTriggerKeys(GroupMatcher.groupEquals("now"))
                            .isEmpty());
            scheduler.pauseTriggers(GroupMatcher.groupEquals("later"));
            scheduler.deleteJob(new JobKey("report 3"));
            return List.of(
                    FIRED.stream().sorted().toList(),
                    scheduler.getTriggerKeys(GroupMatcher.anyGroup()),
                    scheduler.getTriggerState(new TriggerKey("rarely 5", "later")));
        } finally {
            scheduler.shutdown(true);
        }
    }

    private static Properties settings(Deployment database) {
        String store = "org.quartz.impl.jdbcjobstore.";
        Properties settings = new Properties();
        Map.of(
                        "scheduler.instanceId", "AUTO",
                        "threadPool.threadCount", "4",
                        "jobStore.class", store + "JobStoreTX",
                        "jobStore.driverDelegateClass",
                                store + (database.engine() == POSTGRESQL ? "PostgreSQLDelegate" : "StdJDBCDelegate"),
                        "jobStore.isClustered", "true",
                        "jobStore.dataSource", "pool")
                .forEach((name, value) -> settings.setProperty("org.quartz." + name, value));
        DBConnectionManager.getInstance().addConnectionProvider("pool", new PoolProvider(database.pool()));
        return settings;
    }

    private record PoolProvider(DataSource pool) implements ConnectionProvider {
        @Override
        public Connection getConnection() throws SQLException {
            return pool.getConnection();
        }

        @Override
        public void initialize() {}

        @Override
        public void shutdown() {}
    }
}
