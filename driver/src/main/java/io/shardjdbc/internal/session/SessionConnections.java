package io.shardjdbc.internal.session;

import io.shardjdbc.internal.deadlock.DeadlockDetector;
import io.shardjdbc.internal.deadlock.WatchedSession;
import io.shardjdbc.internal.node.Link;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Shows a session's connections to the {@link DeadlockDetector}. */
record SessionConnections(StatementWatchdog watchdog) implements WatchedSession {
    /** Call it when a slot has been taken into use. A session with one connection pays for no more than this loop. */
    void watchIfSeveral(ConnectionSlot taken, DeadlockDetector detector) {
        for (ConnectionSlot slot : watchdog.slots()) {
            if (!slot.equals(taken) && slot.link() != null) {
                detector.watch(this);
                return;
            }
        }
    }

    @Override
    public List<HeldConnection> connections() {
        List<HeldConnection> held = new ArrayList<>();
        for (ConnectionSlot slot : watchdog.slots()) {
            // First, since its lock publishes what the session's thread wrote before the statement.
            Long running = slot.activity.running();
            Link link = slot.link();
            Branch branch = slot.branch;
            if (link != null && slot.role != ConnectionSlot.Role.REPLICA) {
                held.add(new HeldConnection(
                        slot.node,
                        link.serverId(),
                        branch == null ? null : branch.detachedAs(),
                        slot.activity,
                        running,
                        branch == null ? slot.activity.since() : branch.began,
                        branch != null && branch.reliesOnDetector()));
            }
        }
        return held;
    }

    @Override
    public void abandon(SQLException cause) {
        watchdog.abandon(cause);
    }
}
