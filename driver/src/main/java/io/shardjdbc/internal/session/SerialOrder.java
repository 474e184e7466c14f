package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.CommitObserver;
import io.shardjdbc.internal.commit.Tickets;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Has all nodes put the SERIALIZABLE transactions that span them in the same order. Each node's own order is serial, so
 * a cycle would need two such transactions that are ordered one way here and the other way there.
 *
 * <p>Where a node serializes by locks, it is enough that every branch still has its locks after the last statement: the
 * whole is then two-phase locked. A commit proves that of the branches that wrote, and the others are asked.
 *
 * <p>Where it serializes snapshots, each branch takes the node's {@linkplain Tickets ticket} (Georgakopoulos, Rusinkiewicz
 * and Sheth's method). Of two that have it, one took its snapshot there after the other committed, and so comes later in
 * the node's order. Every transaction has all its snapshots before it commits anywhere, so those orders agree. The ticket
 * makes each branch a writer, so that none commits before all have passed their node's own test by preparing.
 */
final class SerialOrder implements CommitObserver {
    private final SessionState session;
    private final List<Branch> branches;

    private SerialOrder(SessionState session, List<Branch> branches) {
        this.session = session;
        this.branches = branches;
    }

    /** Call it when one more branch has begun to use tables' rows. */
    static void extend(Branch latest) throws SQLException {
        Transaction transaction = latest.transaction;
        if (transaction.branches.size() < 2 || !latest.isSerializable()) {
            return;
        }
        List<Branch> users = new ArrayList<>(transaction.branches);
        users.removeIf(branch -> !branch.usesRows());
        if (users.size() > 1) {
            // Tickets are waited for, so they are taken in one order.
            users.sort(Comparator.comparingInt(branch -> branch.node().index()));
            boolean writeTickets = !transaction.session.dialect.serializesByLocks() && !transaction.mode.onlyReads();
            users.forEach(branch -> branch.writesTicket = writeTickets);
            transaction.observers.add(new SerialOrder(transaction.session, users));
        }
    }

    /** Of a transaction's several orders the last has all its branches, and a node that joins even now adds another. */
    @Override
    public void verify() throws SQLException {
        for (Branch branch : branches) {
            if (!branch.isOrdered && branch.isOpen() && isLast(branch.transaction)) {
                branch.isOrdered = true;
                order(branch);
            }
        }
    }

    private boolean isLast(Transaction transaction) {
        List<CommitObserver> observers = transaction.observers;
        return observers.subList(observers.indexOf(this) + 1, observers.size()).stream()
                .noneMatch(SerialOrder.class::isInstance);
    }

    private void order(Branch branch) throws SQLException {
        try {
            if (!session.dialect.serializesByLocks()) {
                takeTicket(branch);
            } else if (!branch.wrote()) {
                Queries.execute(branch.connection(), "SELECT 1");
            }
        } catch (SQLException e) {
            throw branch.broken(e);
        }
    }

    private void takeTicket(Branch branch) throws SQLException {
        Tickets tickets = new Tickets(session.transactions);
        branch.beforeDecision();
        Long read = tickets.read(branch.node(), branch.connection());
        if (branch.wrote()) {
            branch.whileWatched(() -> tickets.take(branch.node(), branch.connection(), read));
            return;
        }
        // A read-only branch has its place at its snapshot, so another connection can take the ticket for it.
        branch.node().withControl(helper -> {
            tickets.take(branch.node(), helper, read);
            return true;
        });
    }
}
