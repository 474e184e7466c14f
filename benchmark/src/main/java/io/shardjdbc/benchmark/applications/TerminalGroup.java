package io.shardjdbc.benchmark.applications;

import io.shardjdbc.benchmark.applications.Terminal.WrongAnswer;
import io.shardjdbc.benchmark.harness.Work;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** Runs an application on some threads. One piece of work is a burst of operations, each taken by whichever is free. */
final class TerminalGroup implements Work, AutoCloseable {
    /** @param burst enough operations that the threads are seldom idle at its end */
    record Load(int threads, int burst) {}

    private final Application application;
    private final Load load;
    private final List<Connection> connections = new ArrayList<>();
    private final List<Terminal> terminals = new ArrayList<>();
    private final ExecutorService threads;
    private final LongAdder wrongAnswers = new LongAdder();
    private boolean countsWrongAnswers;
    private long operations;

    TerminalGroup(Application application, Load load, Callable<Connection> connect) throws Exception {
        this.application = application;
        this.load = load;
        // Its threads start on first use, and inherit the class loader that ShardingSphere needs from the caller.
        threads = Executors.newFixedThreadPool(load.threads());
        for (int index = 0; index < load.threads(); index++) {
            connections.add(connect.call());
            terminals.add(new Terminal(connections.get(index), index));
        }
    }

    @Override
    public long run(int number) throws Exception {
        AtomicInteger taken = new AtomicInteger();
        if (load.threads() == 1) {
            operate(terminals.get(0), number, taken);
        } else {
            List<Callable<Boolean>> tasks = new ArrayList<>();
            for (Terminal terminal : terminals) {
                tasks.add(() -> {
                    operate(terminal, number, taken);
                    return true;
                });
            }
            for (Future<Boolean> task : threads.invokeAll(tasks)) {
                task.get();
            }
        }
        operations += load.burst();
        return 0;
    }

    private void operate(Terminal terminal, long burst, AtomicInteger taken) throws SQLException {
        for (int next = taken.getAndIncrement(); next < load.burst(); next = taken.getAndIncrement()) {
            terminal.begin(burst * load.burst() + next);
            try {
                application.operate(terminal);
            } catch (WrongAnswer wrong) {
                if (!countsWrongAnswers) {
                    throw wrong;
                }
                wrongAnswers.increment();
            }
        }
    }

    /** For a contender that does not promise right answers: they are counted, and do not fail the row. */
    TerminalGroup countingWrongAnswers() {
        countsWrongAnswers = true;
        return this;
    }

    long wrongAnswers() {
        return wrongAnswers.sum();
    }

    double repeatsPerOperation() {
        return (double) terminals.stream().mapToLong(Terminal::repeats).sum() / operations;
    }

    @Override
    public void close() throws SQLException {
        threads.shutdownNow();
        for (Connection connection : connections) {
            connection.close();
        }
    }
}
