package io.shardjdbc.it.history;

import io.shardjdbc.it.history.BankClient.Contested;
import io.shardjdbc.it.history.BankLayout.BankTable;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Fixture;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Clients in several processes work without a break, while one {@link Disturbance} follows another. The seed fixes the
 * steps and each client's choices, but not how they interleave. Durations only shape the run: the {@link
 * HistoryChecker}'s verdict depends on none.
 */
final class HistoryRun implements AutoCloseable {
    private static final int PROCESSES = Integer.getInteger("history.processes", 3);

    /** In each process, beside the one that does local work. */
    private static final int CLIENTS = Integer.getInteger("history.clients", 2);

    private static final Duration PAUSE = Duration.ofMillis(Integer.getInteger("history.pause", 20));
    private static final Duration LONGEST_REST = Duration.ofMillis(500);
    private static final int RESTS_PER_WORK = 4;
    private static final int ATTEMPTS = 8;
    private static final int INSERTS_AFTER_LULL = 25;
    private static final int PAUSES_AFTER_LULL = 12;

    /**
     * How long each part of a run lasts, and how many transfers must succeed between two steps.
     *
     * @param gentle whether clients rest longer after slow operations, so that they leave a busy machine some time
     */
    record RunLength(int steps, int calmTransfers, Duration aroundChange, Duration longestFault, boolean gentle) {}

    private final Fixture db;
    private final RunLength length;
    private final Random random;
    private final HistoryLog log = new HistoryLog();
    private final Contested contested =
            new Contested(new AtomicLong(), Collections.synchronizedList(new ArrayList<>()), new AtomicReference<>());
    private final BankOperator operator;
    private final List<ClientProcess> processes = new ArrayList<>();
    private final List<CompletableFuture<Void>> clients = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> steps = new ArrayList<>();
    private volatile ClientProcess resting;
    private volatile boolean stopping;

    HistoryRun(Fixture db, long seed, RunLength length) {
        this.db = db;
        this.length = length;
        random = new Random(seed);
        operator = new BankOperator(db.engine(), log, random.nextLong());
    }

    HistoryReport run() throws SQLException {
        List<Disturbance> plan = Disturbance.plan(random, length.steps(), PROCESSES, length.longestFault());
        note("started");
        start();
        List<Anomaly> anomalies = new ArrayList<>();
        try {
            for (Disturbance step : plan) {
                awaitCalmWork();
                take(step);
                awaitRecovery(processes.get(step.victim()));
            }
            awaitCalmWork();
            for (OperationKind kind : OperationKind.values()) {
                awaitSuccesses(kind, kind.isRoutine() ? kind.fewestSuccesses() : 0, 0);
            }
        } catch (AssertionError stuck) {
            // What happened until here may tell why.
            anomalies.add(new Anomaly(Anomaly.AnomalyKind.NO_PROGRESS, stuck.getMessage()));
        }
        note("stopped");
        stopping = true;
        clients.forEach(client -> finish("a client has stopped", client));
        List<StoredRow> stored = StoredRow.readAll(db);
        try (BankClient client = client(processes.get(0))) {
            stored.stream()
                    .filter(row -> row.table() != BankTable.BADGES || operator.hasKey())
                    .forEach(client::find);
        }
        anomalies.addAll(HistoryChecker.check(log.all(), operator.layout(), stored));
        return new HistoryReport(steps, log.all(), anomalies);
    }

    private void start() throws SQLException {
        for (int i = 0; i < PROCESSES; i++) {
            processes.add(new ClientProcess(db, operator::layout));
        }
        try (RelayConnection connection = new RelayConnection(processes.get(0))) {
            for (String sql : BankLayout.creation()) {
                connection.run(sql);
            }
        }
        for (ClientProcess process : processes) {
            startClient(process, BankClient::doLocalWork);
            for (int i = 0; i < CLIENTS; i++) {
                startClient(process, BankClient::doAnything);
            }
        }
    }

    private void startClient(ClientProcess process, Consumer<BankClient> work) {
        BankClient client = client(process);
        clients.add(CompletableFuture.runAsync(
                () -> {
                    try (client) {
                        while (!stopping) {
                            long began = System.nanoTime();
                            if (process != resting) {
                                work.accept(client);
                            }
                            long rest = length.gentle() ? RESTS_PER_WORK * (System.nanoTime() - began) : 0;
                            pause(PAUSE.plusNanos(Math.min(rest, LONGEST_REST.toNanos())));
                        }
                    }
                },
                threads));
    }

    private BankClient client(ClientProcess process) {
        return new BankClient(db.engine(), process, log, contested, random.nextLong());
    }

    private void take(Disturbance step) {
        ClientProcess victim = processes.get(step.victim());
        ClientProcess changer = processes.get(step.changer());
        note(step.toString());
        resting = step.lull() ? victim : null;
        if (step.headStart().isZero()) {
            step.strike(victim);
            pause(length.aroundChange());
        }
        CompletableFuture<Observation> change =
                CompletableFuture.supplyAsync(() -> operator.attempt(step.change(), changer, false), threads);
        if (!step.headStart().isZero()) {
            awaitAtMost(step.headStart(), change);
            step.strike(victim);
        }
        awaitAtMost(step.longest(), change);
        resting = null;
        pause(length.aroundChange());
        if (step.lull() && change.isDone()) {
            letInsertsRun();
        }
        note("healed");
        step.heal(victim);
        Observation last = finish("the change has ended", change);
        for (int attempt = 1; !last.isDone(); attempt++) {
            if (attempt == ATTEMPTS) {
                throw new AssertionError("With no fault left, a change still fails: " + last);
            }
            pause(length.aroundChange().multipliedBy(attempt));
            last = finish(
                    "the repeated change has ended",
                    CompletableFuture.supplyAsync(() -> operator.attempt(step.change(), changer, true), threads));
        }
    }

    private void note(String event) {
        steps.add("%s, at %d: %s".formatted(Instant.now(), log.nextId(), event));
    }

    /** Gives a victim that has missed the change the time to do harm, also on a slow machine. */
    private void letInsertsRun() {
        long from = log.nextId();
        for (int i = 0;
                i < PAUSES_AFTER_LULL && log.doneSince(from, OperationKind.ISSUE_BADGE) < INSERTS_AFTER_LULL;
                i++) {
            pause(length.aroundChange());
        }
    }

    /** A process that has yet to start would meet the next fault with nothing to be wrong about. */
    private void awaitRecovery(ClientProcess victim) {
        try (RelayConnection connection = new RelayConnection(victim)) {
            for (BankTable table : BankTable.values()) {
                Await.until(
                        "the stricken process can read " + table,
                        () -> !connection
                                .run("SELECT COUNT(*) FROM " + table.sqlName())
                                .isEmpty());
            }
        }
    }

    private void awaitCalmWork() {
        note("calm");
        long from = log.nextId();
        awaitSuccesses(OperationKind.TRANSFER, length.calmTransfers(), from);
        awaitSuccesses(OperationKind.MOVE, 1, from);
        // A copied badge is refused just if the key is there.
        awaitSuccesses(operator.hasKey() ? OperationKind.READ_BADGE : OperationKind.COPY_BADGE, 1, from);
    }

    /** Has the clients favour that kind. Each success gets the whole patience, so a slow machine only takes longer. */
    private void awaitSuccesses(OperationKind kind, int count, long since) {
        for (long done = log.doneSince(since, kind); done < count; done = log.doneSince(since, kind)) {
            long before = done;
            contested.favoured().set(kind);
            Await.until(kind + " succeeds", () -> log.doneSince(since, kind) > before);
        }
        contested.favoured().set(null);
    }

    private static <T> T finish(String what, CompletableFuture<T> work) {
        Await.until(what, Await.PATIENCE.multipliedBy(3), work::isDone);
        return work.join();
    }

    private static void awaitAtMost(Duration limit, CompletableFuture<Observation> change) {
        change.copy()
                .completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(seenLater -> null)
                .join();
    }

    private static void pause(Duration duration) {
        long end = System.nanoTime() + duration.toNanos();
        for (long left = duration.toNanos(); left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    @Override
    public void close() {
        stopping = true;
        processes.forEach(ClientProcess::close);
        threads.shutdown();
    }
}
