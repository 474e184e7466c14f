package io.shardjdbc.execute;

import io.shardjdbc.catalog.Table;
import io.shardjdbc.catalog.Term;
import io.shardjdbc.dialect.write.WriteDialect;
import io.shardjdbc.error.Errors;
import io.shardjdbc.error.SqlState;
import io.shardjdbc.ids.IdUse;
import io.shardjdbc.node.Node;
import io.shardjdbc.node.SqlFunction;
import io.shardjdbc.plan.Insertion;
import io.shardjdbc.plan.Modification;
import io.shardjdbc.plan.Plan;
import io.shardjdbc.plan.bind.Source;
import io.shardjdbc.rows.Binding;
import io.shardjdbc.sql.Tokens;
import io.shardjdbc.transaction.Access;
import io.shardjdbc.transaction.Session;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One execution of a planned text with one set of values. */
final class Run {
    /** The direct texts kept for one prepared text may be this long together. */
    private static final int KEPT_CHARACTERS = 64 * 1024;

    private static final int MOST_PLANS = 5;

    final Conversation conversation;
    final Cluster cluster;
    final Session session;
    final Prepared prepared;
    final Compiled compiled;
    final Tokens tokens;
    final @Nullable IdUse ids;
    final Binding[] parameters;
    final Options options;

    /** Whether a transaction was open before the statement, and so may hold writes that only its connections see. */
    final boolean inTransaction;

    Way way = Way.DIRECT;

    /** Set for a read whose answer will be cached. */
    boolean avoidsReplicas;

    private final Prepared.Planned planned;

    Run(
            Conversation conversation,
            Prepared prepared,
            Prepared.Planned planned,
            @Nullable IdUse ids,
            Binding[] parameters,
            Options options) {
        this.conversation = conversation;
        this.cluster = conversation.cluster();
        this.session = conversation.session();
        this.prepared = prepared;
        this.planned = planned;
        this.compiled = planned.compiled();
        this.tokens = planned.tokens();
        this.ids = ids;
        this.parameters = parameters;
        this.options = options;
        this.inTransaction = session.inTransaction();
    }

    /** The same statement with other values. */
    Run with(Binding[] others) {
        return new Run(conversation, prepared, planned, ids, others, options);
    }

    /** The same statement with other literals, too. */
    Run with(Tokens sameShape, Binding[] others) {
        return new Run(conversation, prepared, new Prepared.Planned(compiled, sameShape, false), ids, others, options);
    }

    /** For a statement that draws no id itself, since the driver has supplied them. */
    Run withoutIds() {
        return ids == null ? this : new Run(conversation, prepared, planned, null, parameters, options);
    }

    /** For an insert into a scratch table, where only its own calls can draw ids. */
    Run withoutInsertIds() {
        return ids != null && ids.callsSequences() ? this : withoutIds();
    }

    /** Whether it may read a time that must be the same throughout the transaction. */
    boolean readsTransactionClock() {
        if (!inTransaction) {
            return false;
        }
        Boolean reads = compiled.readsClock;
        if (reads == null) {
            reads = TransactionClock.mayBeRead(tokens, compiled.plan);
            compiled.readsClock = reads;
        }
        return reads;
    }

    WriteDialect writes() {
        return new WriteDialect(tokens.syntax().dialect());
    }

    Plan plan() {
        return Objects.requireNonNull(compiled.plan);
    }

    Access access() {
        return compiled.effects.access(avoidsReplicas ? Access.PRIMARY : prepared.hints.reads());
    }

    /** A table may have gained a key or been fenced while this write waited for a connection or fetched its rows. */
    void requireStillWritable() throws SQLException {
        if (cluster.catalog().version() != compiled.version) {
            for (Source target : plan().targets()) {
                Table now = cluster.catalog().table(target.table().name(), session);
                Objects.requireNonNullElse(now, target.table()).requireWritable();
                if (now != null && !now.isWrittenLike(target.table())) {
                    throw new TableChanged(now);
                }
            }
        }
    }

    /** A write that outlasted its term is not acknowledged if a move or a new key may have passed it by. */
    void requireNotOvertaken(Term term) throws SQLException {
        for (Source target : plan().targets()) {
            if (term.wasCopiedSince(target.table().layout())) {
                String cause =
                        "The table " + target.table() + " began to move or gained a key while this write was under way";
                if (session.inTransaction()) {
                    throw session.doom(Errors.deadlock(cause + ". The transaction was rolled back; try it again."));
                }
                throw Errors.of(
                        cause + ", so its rows may or may not be in place. Run shard verify.",
                        SqlState.UNKNOWN_OUTCOME,
                        0);
            }
        }
    }

    Outcome execute() throws SQLException {
        Run run = this;
        for (int attempt = 1; ; attempt++) {
            try {
                return run.metered(Run::followPlan);
            } catch (TableChanged e) {
                if (attempt == MOST_PLANS) {
                    throw e;
                }
                run = conversation.start(prepared, parameters, options);
            }
        }
    }

    Outcome metered(SqlFunction<Run, Outcome> execution) throws SQLException {
        long start = System.nanoTime();
        boolean failed = true;
        try {
            Outcome outcome = execution.apply(this);
            failed = false;
            return outcome;
        } finally {
            compiled.meter(way).record(tokens.sql(), System.nanoTime() - start, failed);
        }
    }

    private Outcome followPlan() throws SQLException {
        return compiled.usesRedis ? WithRedis.run(this, () -> follow(compiled.plan)) : follow(compiled.plan);
    }

    private Outcome follow(@Nullable Plan plan) throws SQLException {
        if (plan == null) {
            way = Way.UNTOUCHED;
            conversation.lastWasSentAlone = ids == null;
            return Wire.send(
                    this, session.lease(cluster.nodes().defaultNode(), access()), tokens.sql(), parameters, options);
        }
        if (parameters.length < tokens.parameterCount()) {
            throw Errors.of("The statement has a parameter, so it must be prepared.", "42000", 0);
        }
        if (plan instanceof Plan.Read read) {
            return Reads.run(this, read);
        }
        if (plan instanceof Insertion insertion) {
            return new Inserts(this, insertion).run();
        }
        if (plan instanceof Modification modification) {
            return new Changes(this, modification).run();
        }
        return reject();
    }

    /** Gets the database's own error for a statement that cannot be valid, and undoes it if it was after all. */
    private Outcome reject() throws SQLException {
        Node home = cluster.nodes().defaultNode();
        return session.atomically(() -> {
            Wire.send(this, session.lease(home, Access.WRITE), textOn(home), parameters, options)
                    .close();
            cluster.catalog().invalidate();
            throw Errors.refused("The table's columns are not those that the driver knew. Run the statement again.");
        });
    }

    /** The text with each table's prototype on the node. */
    String textOn(Node node) throws SQLException {
        return compiled.plan == null ? tokens.sql() : render(Placement.prototypes(node));
    }

    /** The user's text with the physical names of a placement. It takes the user's parameters as they are. */
    String directText(Placement placement) throws SQLException {
        String text = keptText(placement);
        if (text == null) {
            text = render(placement);
            keepText(placement, text);
        }
        return text;
    }

    /** The text that an earlier execution sent there with just the user's parameters. */
    @Nullable
    String keptText(Placement placement) {
        return placement.onlyShard() < 0 ? null : planned.directTexts().get(placement.onlyShard());
    }

    void keepText(Placement placement, String text) {
        Map<Integer, String> texts = planned.directTexts();
        if (placement.onlyShard() >= 0 && planned.keepsTexts() && texts.size() * text.length() < KEPT_CHARACTERS) {
            texts.put(placement.onlyShard(), text);
        }
    }

    private String render(Placement placement) throws SQLException {
        return Sql.verbatim(plan().direct().sql(), this, placement);
    }
}
