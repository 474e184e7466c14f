package io.shardjdbc.it.history;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.TcpProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * One step of a run: a fault strikes a process while that one or another changes the cluster.
 *
 * @param headStart how long the change runs before the fault; if zero, the fault comes first
 * @param longest when the fault ends, if the change has not ended before
 * @param lull whether the victim's clients rest during the change, which then cannot notice them by their writes
 */
record Disturbance(
        ChangeKind change,
        int changer,
        FaultKind fault,
        int victim,
        int node,
        Duration delay,
        Duration headStart,
        Duration longest,
        boolean lull) {
    enum ChangeKind {
        UNIQUE_KEY,
        COLUMN,
        LAYOUT
    }

    enum FaultKind {
        CUT,
        SILENCE,
        DELAY,
        FREEZE,
        KILL
    }

    private static final List<ChangeKind> CHANGES = List.of(
            ChangeKind.UNIQUE_KEY, ChangeKind.UNIQUE_KEY, ChangeKind.COLUMN, ChangeKind.COLUMN, ChangeKind.LAYOUT);
    private static final List<Integer> DELAY_MILLIS = List.of(10, 300, 4000);

    /** Every five steps have each fault, add and drop the key and the column, and reshard. */
    static List<Disturbance> plan(Random random, int steps, int processes, Duration longestFault) {
        List<Disturbance> plan = new ArrayList<>();
        List<ChangeKind> changes = new ArrayList<>(CHANGES);
        List<FaultKind> faults = new ArrayList<>(List.of(FaultKind.values()));
        for (int step = 0; step < steps; step++) {
            int card = step % CHANGES.size();
            if (card == 0) {
                Collections.shuffle(changes, random);
                Collections.shuffle(faults, random);
            }
            int changer = random.nextInt(processes);
            int victim = random.nextInt(processes);
            int changeMillis = changes.get(card) == ChangeKind.LAYOUT ? 4000 : 400;
            // A cut holds up nobody else, so it can outlast the change; its victim then meets the change unawares.
            boolean outlasts = victim != changer && faults.get(card) == FaultKind.CUT;
            Duration longest =
                    longestFault.multipliedBy(random.nextInt(20, 101)).dividedBy(100);
            plan.add(new Disturbance(
                    changes.get(card),
                    changer,
                    faults.get(card),
                    victim,
                    random.nextBoolean() ? 0 : random.nextInt(BankLayout.NODES),
                    Duration.ofMillis(DELAY_MILLIS.get(random.nextInt(DELAY_MILLIS.size()))),
                    Duration.ofMillis(random.nextBoolean() ? 0 : random.nextInt(changeMillis)),
                    outlasts ? Await.PATIENCE : longest,
                    step % 2 == 1));
        }
        return plan;
    }

    void strike(ClientProcess process) {
        TcpProxy link = process.link(node);
        switch (fault) {
            case CUT -> link.down();
            case SILENCE -> link.hold();
            case DELAY -> link.delay(delay);
            case FREEZE -> process.freeze();
            case KILL -> process.kill();
        }
    }

    void heal(ClientProcess process) {
        TcpProxy link = process.link(node);
        switch (fault) {
            case CUT -> link.up();
            case SILENCE -> link.release();
            case DELAY -> link.delay(Duration.ZERO);
            case FREEZE -> process.thaw();
            case KILL -> process.startIfKilled();
        }
    }
}
