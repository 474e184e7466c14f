package io.shardjdbc.benchmark.harness;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Times contenders in short turns, in an order that rotates, so that whatever else the machine does falls on all of
 * them alike. Each ratio is taken within one round.
 */
public record Rounds(Duration warmUp, int warmOperations, Duration turn, int count, boolean coresApart) {
    /** The JVM compiles a method fully only after some tens of thousands of calls, so brief work warms up for as many. */
    private static final int WARM_OPERATIONS = 60_000;

    private static final Duration BRIEF = Duration.ofMillis(1);

    private record Turn(long nanos, long digest) {}

    public Rounds(Duration warmUp, Duration turn, int count) {
        this(warmUp, WARM_OPERATIONS, turn, count, false);
    }

    /** For work that waits for one statement at a time, and so has no use for a second core on either side. */
    public Rounds onSeparateCores() {
        return new Rounds(warmUp, warmOperations, turn, count, true);
    }

    /** The first contender's time and the others' ratios to it. They do the same work, so their answers must agree. */
    public List<Figure> compare(List<Contender> contenders) throws Exception {
        return measure(contenders, true);
    }

    /** As {@link #compare}, for contenders that do different work and check their own answers. */
    public List<Figure> contrast(List<Contender> contenders) throws Exception {
        return measure(contenders, false);
    }

    private List<Figure> measure(List<Contender> contenders, boolean sameAnswers) throws Exception {
        int operations = 0;
        for (Contender contender : contenders) {
            int fitting = warmUp(contender.work());
            operations = operations == 0 ? fitting : operations;
        }
        try (Cores ignored = new Cores(coresApart)) {
            return measure(contenders, sameAnswers, operations);
        }
    }

    private List<Figure> measure(List<Contender> contenders, boolean sameAnswers, int operations) throws Exception {
        double[][] samples = new double[contenders.size()][count];
        for (int round = 0; round < count; round++) {
            Turn[] turns = new Turn[contenders.size()];
            for (int i = 0; i < turns.length; i++) {
                int next = (round + i) % turns.length;
                turns[next] = take(contenders.get(next).work(), round * operations, operations);
            }
            if (sameAnswers && Arrays.stream(turns).anyMatch(each -> each.digest() != turns[0].digest())) {
                throw new IllegalStateException("The answers of %s differ: %s"
                        .formatted(contenders.stream().map(Contender::name).toList(), Arrays.toString(turns)));
            }
            samples[0][round] = (double) turns[0].nanos() / operations;
            for (int i = 1; i < turns.length; i++) {
                samples[i][round] = (double) turns[i].nanos() / turns[0].nanos();
            }
        }
        List<Figure> figures = new ArrayList<>(List.of(time(contenders.get(0).name(), samples[0])));
        for (int i = 1; i < samples.length; i++) {
            figures.add(Figure.of(contenders.get(i).name(), samples[i], Figure.RATIO));
        }
        return figures;
    }

    /** Returns how many operations fit in a turn. */
    private int warmUp(Work work) throws Exception {
        long deadline = System.nanoTime() + warmUp.toNanos();
        int operations = 1;
        // Numbers that no round uses, so that a text that should be new is not already in a cache.
        int first = Integer.MAX_VALUE / 2;
        int number = first;
        boolean cold;
        do {
            long started = System.nanoTime();
            take(work, number, operations);
            number += operations;
            long nanos = System.nanoTime() - started;
            cold = warmUp.toSeconds() > 0 && nanos / operations < BRIEF.toNanos() && number - first < warmOperations;
            long fitting = operations * turn.toNanos() / nanos;
            operations = (int) Math.max(1, Math.min(fitting, 4L * operations));
        } while (cold || System.nanoTime() - deadline < 0);
        return operations;
    }

    private static Turn take(Work work, int first, int operations) throws Exception {
        long nanos = 0;
        long digest = 0;
        for (int number = first; number < first + operations; number++) {
            work.prepare(number);
            long started = System.nanoTime();
            digest = 31 * digest + work.run(number);
            nanos += System.nanoTime() - started;
            work.finish(number);
        }
        return new Turn(nanos, digest);
    }

    private static Figure time(String label, double[] nanos) {
        boolean brief = Figure.of(label, nanos, "ns").median() < 1e6;
        double[] scaled =
                Arrays.stream(nanos).map(each -> each / (brief ? 1e3 : 1e6)).toArray();
        return Figure.of(label, scaled, brief ? "µs" : "ms");
    }
}
