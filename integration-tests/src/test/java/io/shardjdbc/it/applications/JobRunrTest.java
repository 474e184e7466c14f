package io.shardjdbc.it.applications;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.jobrunr.configuration.JobRunr;
import org.jobrunr.jobs.lambdas.JobRequest;
import org.jobrunr.jobs.lambdas.JobRequestHandler;
import org.jobrunr.jobs.states.StateName;
import org.jobrunr.scheduling.JobRequestScheduler;
import org.jobrunr.server.BackgroundJobServerConfiguration;
import org.jobrunr.storage.JobStats;
import org.jobrunr.storage.StorageProvider;
import org.jobrunr.storage.sql.common.SqlStorageProviderFactory;

class JobRunrTest {
    private static final int JOBS = 30;
    private static final Queue<Integer> SENT = new ConcurrentLinkedQueue<>();

    public record Mail(int number) implements JobRequest {
        @Override
        public Class<Mailer> getJobRequestHandler() {
            return Mailer.class;
        }
    }

    public static final class Mailer implements JobRequestHandler<Mail> {
        @Override
        public void run(Mail mail) {
            SENT.add(mail.number());
        }
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void eachJobRunsOnceAndTheStatisticsSeeIt(Engine engine) throws Exception {
        assertThat(Deployment.compare(engine, JobRunrTest::run, "jobrunr_jobs.id"))
                .containsExactly(IntStream.range(0, JOBS).boxed().toList(), (long) JOBS, 1L, 0L);
    }

    private static List<?> run(Deployment database) {
        SENT.clear();
        StorageProvider storage = SqlStorageProviderFactory.using(database.pool());
        try {
            JobRequestScheduler scheduler = JobRunr.configure()
                    .useStorageProvider(storage)
                    .useBackgroundJobServer(
                            BackgroundJobServerConfiguration.usingStandardBackgroundJobServerConfiguration(), false)
                    .initialize()
                    .getJobRequestScheduler();
            scheduler.enqueue(IntStream.range(0, JOBS).mapToObj(Mail::new));
            scheduler.schedule(Instant.now().plus(Duration.ofDays(1)), new Mail(-1));
            JobRunr.getBackgroundJobServer().start();
            Await.until("the jobs succeed", () -> storage.countJobs(StateName.SUCCEEDED) == JOBS);
            JobStats stats = storage.getJobStats();
            return List.of(
                    SENT.stream().sorted().toList(), stats.getSucceeded(), stats.getScheduled(), stats.getFailed());
        } finally {
            JobRunr.destroy();
        }
    }
}
