package io.shardjdbc.it.transaction;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Trap;
import java.util.List;

/** The points at which a commit can be caught, when node db0 decides and db1 follows. */
enum CommitStep {
    BEFORE_DECISION_ROW,
    AFTER_DECISION_ROW,
    BEFORE_PREPARE,
    AFTER_PREPARE,
    BEFORE_DECIDER_COMMITS,
    AFTER_DECIDER_COMMITS,
    BEFORE_FOLLOWER_COMMITS,
    AFTER_FOLLOWER_COMMITS;

    /** Whether the transaction must commit even if it is cut short here. */
    boolean isDecided() {
        return compareTo(AFTER_DECIDER_COMMITS) >= 0;
    }

    /** An even account that no other step uses. */
    int account() {
        return 2 * List.of(values()).indexOf(this);
    }

    /** The node whose connection is caught. */
    int node() {
        return name().contains("PREPARE") || name().contains("FOLLOWER") ? 1 : 0;
    }

    Trap trap(Fixture db) {
        String text = text(db.engine());
        return name().startsWith("BEFORE")
                ? db.proxy(node()).trapRequest(text)
                : db.proxy(node()).trapReply(text);
    }

    private String text(Engine engine) {
        boolean mySql = engine.isMySqlFamily();
        return switch (this) {
            case BEFORE_DECISION_ROW, AFTER_DECISION_ROW -> "shard_decision (id, state, nodes";
            case BEFORE_PREPARE, AFTER_PREPARE -> mySql ? "XA PREPARE" : "PREPARE TRANSACTION";
            case BEFORE_DECIDER_COMMITS, AFTER_DECIDER_COMMITS -> "COMMIT";
            case BEFORE_FOLLOWER_COMMITS, AFTER_FOLLOWER_COMMITS -> mySql ? "XA COMMIT" : "COMMIT PREPARED";
        };
    }
}
