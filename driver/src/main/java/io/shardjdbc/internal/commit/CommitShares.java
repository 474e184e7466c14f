package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.error.Each;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** What one commit adds to the {@link CommitSums} of each of its nodes. */
final class CommitShares {
    private final Transactions transactions;
    private final Map<Participant, List<NodeSums.PairSum>> shares = new HashMap<>();

    /** The branches that a reader could see one without the other. */
    private final List<Participant> paired = new ArrayList<>();

    private long tables = TableBits.NONE;

    /** The order of the writers matters only in that the last does not look for readers' flags. */
    CommitShares(Transactions transactions, Committable transaction, List<Participant> writers) {
        this.transactions = transactions;
        for (Participant writer : writers) {
            long moved = transaction.movedFrom(writer.node());
            if (moved != TableBits.NONE) {
                share(writer, writer, moved, TableBits.NONE, random());
            }
            long written = transaction.writtenOn(writer.node());
            // A commit that may stay half done would leave the sums unequal for good.
            if (written != TableBits.NONE && transactions.atomic) {
                for (Participant peer : paired) {
                    long theirs = transaction.writtenOn(peer.node());
                    BigInteger amount = random();
                    share(writer, peer, written, theirs, amount);
                    share(peer, writer, theirs, written, amount);
                    tables |= written | theirs;
                }
                paired.add(writer);
            }
        }
    }

    private static BigInteger random() {
        return BigInteger.valueOf(ThreadLocalRandom.current().nextLong(1, 1L << 62));
    }

    private void share(Participant branch, Participant peer, long own, long theirs, BigInteger amount) {
        shares.computeIfAbsent(branch, first -> new ArrayList<>())
                .add(new NodeSums.PairSum(transactions.sums.tag(peer.node()), own, theirs, amount));
    }

    /** The branches that have something to add. */
    List<Participant> among(List<Participant> branches) {
        return Each.filter(branches, shares::containsKey);
    }

    /** Call it before the branch prepares or commits. Different branches may be given on different threads. */
    void add(Participant branch) throws SQLException {
        List<NodeSums.PairSum> totals = shares.get(branch);
        if (totals == null) {
            return;
        }
        try {
            branch.beforeDecision();
            transactions.sums.add(branch.connection(), branch.node(), totals);
            // A reader that could see half of this has its flag on two of the nodes, so one need not look.
            int at = paired.indexOf(branch);
            if (at >= 0 && at < paired.size() - 1) {
                transactions.gate.heedFlag(branch.connection(), branch.node());
            }
        } catch (SQLException e) {
            throw branch.broken(e);
        }
    }

    /** To be held from before the decision until the last branch has committed. */
    CommitGate.Turn awaitTurn() {
        return transactions.gate.forCommit(tables);
    }
}
