package io.shardjdbc.it.applications;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.Job;
import org.springframework.batch.core.JobExecution;
import org.springframework.batch.core.JobParameters;
import org.springframework.batch.core.JobParametersBuilder;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.launch.support.TaskExecutorJobLauncher;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.repository.support.JobRepositoryFactoryBean;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.item.database.JdbcPagingItemReader;
import org.springframework.batch.item.database.Order;
import org.springframework.batch.item.database.builder.JdbcPagingItemReaderBuilder;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

class SpringBatchTest {
    @OnEngines({MARIADB, POSTGRESQL})
    void aFailedJobRestartsAfterItsLastChunk(Engine engine) throws Exception {
        List<Object> seen = Deployment.compare(
                engine,
                SpringBatchTest::run,
                "invoice.id",
                "BATCH_JOB_INSTANCE.JOB_INSTANCE_ID",
                "BATCH_JOB_EXECUTION.JOB_EXECUTION_ID",
                "BATCH_JOB_EXECUTION_PARAMS.JOB_EXECUTION_ID",
                "BATCH_JOB_EXECUTION_CONTEXT.JOB_EXECUTION_ID",
                "BATCH_STEP_EXECUTION.JOB_EXECUTION_ID",
                "BATCH_STEP_EXECUTION_CONTEXT.STEP_EXECUTION_ID");
        assertThat(seen).startsWith(BatchStatus.FAILED, 10L, BatchStatus.COMPLETED, 20L);
    }

    private static List<?> run(Deployment database) throws Exception {
        database.runScript("org/springframework/batch/core", "schema-mariadb.sql", "schema-postgresql.sql");
        database.jdbc().execute("CREATE TABLE invoice (id INT PRIMARY KEY, reminders INT NOT NULL DEFAULT 0)");
        database.jdbc()
                .batchUpdate(
                        "INSERT INTO invoice (id) VALUES (?)",
                        IntStream.range(0, 30).mapToObj(id -> new Object[] {id}).toList());
        PlatformTransactionManager transactions = new JdbcTransactionManager(database.pool());
        JobRepositoryFactoryBean factory = new JobRepositoryFactoryBean();
        factory.setDataSource(database.pool());
        factory.setTransactionManager(transactions);
        factory.afterPropertiesSet();
        JobRepository repository = factory.getObject();
        TaskExecutorJobLauncher launcher = new TaskExecutorJobLauncher();
        launcher.setJobRepository(repository);
        launcher.afterPropertiesSet();

        Job job = reminders(database, repository, transactions);
        List<Object> seen = new ArrayList<>();
        for (long day : new long[] {1, 1, 2, 3}) {
            JobParameters parameters =
                    new JobParametersBuilder().addLong("day", day).toJobParameters();
            JobExecution execution = launcher.run(job, parameters);
            seen.add(repository.getLastJobExecution("remind", parameters).getStatus());
            seen.add(repository
                    .getLastStepExecution(execution.getJobInstance(), "send")
                    .getWriteCount());
        }
        seen.add(database.jdbc().queryForList("SELECT * FROM invoice ORDER BY id"));
        return seen;
    }

    /** It fails once, in its second chunk. */
    private static Job reminders(Deployment database, JobRepository repository, PlatformTransactionManager transactions)
            throws Exception {
        JdbcPagingItemReader<Integer> reader = new JdbcPagingItemReaderBuilder<Integer>()
                .name("invoices")
                .dataSource(database.pool())
                .selectClause("id")
                .fromClause("invoice")
                .sortKeys(Map.of("id", Order.ASCENDING))
                .rowMapper((row, number) -> row.getInt(1))
                .build();
        reader.afterPropertiesSet();
        AtomicBoolean failed = new AtomicBoolean();
        return new JobBuilder("remind", repository)
                .start(new StepBuilder("send", repository)
                        .<Integer, Integer>chunk(10, transactions)
                        .reader(reader)
                        .writer(chunk -> {
                            for (int id : chunk) {
                                database.jdbc().update("UPDATE invoice SET reminders = reminders + 1 WHERE id = ?", id);
                                if (id == 15 && !failed.getAndSet(true)) {
                                    throw new IllegalStateException("The mail server is down");
                                }
                            }
                        })
                        .build())
                .build();
    }
}
