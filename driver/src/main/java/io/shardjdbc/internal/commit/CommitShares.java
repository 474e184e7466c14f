package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.dialect.transaction.Pipeline;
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
        shares.replaceAll((branch, amounts) -> NodeSums.withTally(amounts));
    }

    private static BigInteger random() {
        return BigInteger.valueOf(ThreadLocalRandom.current().nextLong(1, 1L << 62));
    }

    private void share(Participant branch, Participant peer, long own, long theirs, BigInteger amount) {
        shares.computeIfAbsent(branch, first -> new ArrayList<>())
                .add(new NodeSums.PairSum(transactions.sums.tag(peer.node()), own, theirs, amount));
    }

    /** Takes the branch's share, for the caller to send with its next step in place of {@link #add}. */
    Pipeline take(Participant branch) throws SQLException {
        List<NodeSums.PairSum> totals = shares.remove(branch);
        return totals == null
                ? transactions.pipeline()
                : transactions.sums.addition(branch.connection(), branch.node(), totals);
    }

    /** The branches for which {@link #add} has something to do. */
    List<Participant> among(List<Participant> branches) {
        return Each.filter(branches, branch -> shares.containsKey(branch) || looksForFlag(branch));
    }

    /** A reader that could see half of this has its flag on two of the nodes, so one need not look. */
    private boolean looksForFlag(Participant branch) {
        int at = paired.indexOf(branch);
        return at >= 0 && at < paired.size() - 1 && transactions.gate.isLookDue(branch.node());
    }

    /** Call it before the branch prepares or commits. Different branches may be given on different threads. */
    void add(Participant branch) throws SQLException {
        List<NodeSums.PairSum> totals = shares.get(branch);
        try {
            if (totals != null) {
                branch.beforeDecision();
                transactions.sums.add(branch.connection(), branch.node(), totals);
            }
            if (looksForFlag(branch)) {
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
