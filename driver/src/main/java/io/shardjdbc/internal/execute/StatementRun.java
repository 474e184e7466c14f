package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.compile.CompiledPlan;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.write.WriteDialect;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.ids.IdUse;
import io.shardjdbc.internal.monitor.Meter;
import io.shardjdbc.internal.monitor.NodeTraffic;
import io.shardjdbc.internal.monitor.RouteKind;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Presence;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One execution of a planned text with one set of values. */
public final class StatementRun implements Presence.TableUser {
    /** The direct texts kept for one prepared text may be this long together. */
    private static final int KEPT_CHARACTERS = 64 * 1024;

    public final Dispatcher dispatcher;
    public final Cluster cluster;
    public final Session session;
    public final PreparedText prepared;
    public final CompiledPlan compiled;
    public final Tokens tokens;
    public final @Nullable IdUse ids;
    public final Binding[] parameters;
    public final Options options;

    /** Whether a transaction was open before the statement, and so may hold writes that only its connections see. */
    public final boolean inTransaction;

    public RouteKind kind = RouteKind.DIRECT;

    /** Set for a read whose answer will be cached. */
    public boolean avoidsReplicas;

    /** Set while it has committed index entries and their rows are yet to be sent, which a roll call must then prevent. */
    public boolean isAheadOfRows;

    /** Set if the defaults of the table that it writes already have the transaction's time. */
    boolean hasTimedDefaults;

    /** Null unless it has searched date shards. */
    @Nullable
    MissingShards missingShards;

    private final PreparedText.Planned planned;
    private long fitsVersion;

    /** Set once the caller has its outcome, whose rows may need further queries. */
    private boolean answered;

    public StatementRun(
            Dispatcher dispatcher,
            PreparedText prepared,
            PreparedText.Planned planned,
            @Nullable IdUse ids,
            Binding[] parameters,
            Options options) {
        this(
                dispatcher,
                prepared,
                planned,
                ids,
                parameters,
                options,
                dispatcher.session().inTransaction());
    }

    private StatementRun(
            Dispatcher dispatcher,
            PreparedText prepared,
            PreparedText.Planned planned,
            @Nullable IdUse ids,
            Binding[] parameters,
            Options options,
            boolean inTransaction) {
        this.dispatcher = dispatcher;
        this.cluster = dispatcher.cluster();
        this.session = dispatcher.session();
        this.prepared = prepared;
        this.planned = planned;
        this.compiled = planned.compiled();
        this.tokens = planned.tokens();
        this.ids = ids;
        this.parameters = parameters;
        this.options = options;
        this.inTransaction = inTransaction;
        this.fitsVersion = dispatcher.versionFor(this);
    }

    /** The same statement with other values. */
    public StatementRun with(Binding[] others) {
        return new StatementRun(dispatcher, prepared, planned, ids, others, options);
    }

    /** The same statement with other literals, too. */
    public StatementRun with(Tokens sameShape, Binding[] others) {
        return new StatementRun(
                dispatcher, prepared, new PreparedText.Planned(compiled, sameShape, false), ids, others, options);
    }

    /** For a statement that draws no id itself, since the driver has supplied them. */
    public StatementRun withoutIds() {
        if (ids == null) {
            return this;
        }
        StatementRun run = new StatementRun(dispatcher, prepared, planned, null, parameters, options);
        run.fitsVersion = fitsVersion;
        run.isAheadOfRows = isAheadOfRows;
        return run;
    }

    /** For an insert into a scratch table, where only its own calls can draw ids. */
    public StatementRun intoScratchTable() {
        StatementRun run = new StatementRun(
                dispatcher,
                prepared,
                planned,
                ids != null && ids.callsSequences() ? ids : null,
                parameters,
                options,
                inTransaction);
        run.hasTimedDefaults = true;
        return run;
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

    /** The value of the token; null unless it is a parameter that has one. */
    public @Nullable Binding parameterAt(int token) {
        int index = tokens.kind(token) == TokenKind.PARAMETER ? tokens.parameterIndex(token) : parameters.length;
        return index < parameters.length ? parameters[index] : null;
    }

    /** Readies a value in transit for binding. */
    public StoredValue inTransit(ColumnType type, @Nullable Object value) {
        return new StoredValue(cluster.staging, type, value);
    }

    public Node defaultNode() {
        return cluster.nodes().defaultNode();
    }

    public String quote(Column column) {
        return tokens.syntax().quote(column.name());
    }

    public Dialect dialect() {
        return tokens.syntax().dialect();
    }

    public boolean has(Feature feature) {
        return tokens.syntax().has(feature);
    }

    public WriteDialect writes() {
        return new WriteDialect(dialect());
    }

    public Plan plan() {
        return Objects.requireNonNull(compiled.plan);
    }

    public Access access() {
        return compiled.effects.access(avoidsReplicas ? Access.PRIMARY : prepared.hints.reads());
    }

    @Override
    public long fitsVersion() {
        return fitsVersion;
    }

    @Override
    public boolean uses(String table) {
        Plan plan = compiled.plan;
        // A name that the plan does not know may be that of a new view.
        if ((plan == null || plan.direct().needsDefaultNode())
                && tokens.parsed().names().anyMatch(table::equalsIgnoreCase)) {
            return true;
        } else if (plan == null) {
            return false;
        }
        return plan.direct().tables().stream()
                        .map(source -> source.table().name())
                        .anyMatch(table::equalsIgnoreCase)
                || tiedTables(plan).stream().anyMatch(table::equalsIgnoreCase);
    }

    /** Those whose rows a write may check or change for a foreign key. */
    private static List<String> tiedTables(Plan plan) {
        return plan.targets().stream()
                .flatMap(target -> target.table().ties().stream())
                .flatMap(key -> key.tables().stream())
                .toList();
    }

    /**
     * Waits for the change to a table that it uses, and returns if the plan still fits. A statement that can simply start
     * again does, since the change may be waiting for what it has locked so far.
     */
    void catchUp() throws SQLException {
        Plan plan = compiled.plan;
        if (plan == null || isAheadOfRows || (!inTransaction && !answered)) {
            throw new TableChanged("a table");
        }
        Catalog catalog = cluster.catalog();
        long version = catalog.version();
        for (String tied : tiedTables(plan)) {
            catalog.table(tied, session);
        }
        for (Source source : plan.direct().tables()) {
            catalog.table(source.table().name(), session);
        }
        dispatcher.requireSameLayout(this, !answered);
        for (Source source : plan.direct().tables()) {
            Table before = source.table();
            Table now = Objects.requireNonNullElse(catalog.table(before.name(), session), before);
            boolean written =
                    plan.targets().stream().anyMatch(target -> target.table().equals(before));
            if (written) {
                now.requireWritable();
            }
            // A view may have come to reach tables that the default node does not have.
            if ((before.isView() && catalog.isManaged(before.name()))
                    || (written ? !now.isWrittenLike(before) : !now.uniqueKeys().containsAll(before.uniqueKeys()))) {
                throw new TableChanged(now.name());
            }
        }
        fitsVersion = version;
    }

    /** Call before drawing ids, which would be lost if the statement then had to start again. */
    public void catchUpIfOutdated() throws SQLException {
        if (cluster.catalog().outdates(this)) {
            catchUp();
        }
    }

    public Outcome metered(SqlFunction<StatementRun, Outcome> execution) throws SQLException {
        long start = System.nanoTime();
        NodeTraffic outer = dispatcher.traffic;
        NodeTraffic traffic = outer.inner();
        dispatcher.traffic = traffic;
        Outcome outcome = null;
        try {
            outcome = execution.apply(this);
            answered = true;
            return outcome;
        } finally {
            dispatcher.traffic = outer;
            record(outcome, System.nanoTime() - start, traffic);
        }
    }

    /** {@code outcome} is null after a failure. */
    private void record(@Nullable Outcome outcome, long nanos, NodeTraffic traffic) {
        Meter meter = compiled.meter(kind);
        meter.count(nanos, outcome == null);
        Cursor rows = outcome != null && kind == RouteKind.MERGE ? outcome.rows() : null;
        if (outcome != null && rows != null && meter.isSlow(nanos)) {
            // A merge moves its rows as the application reads them.
            outcome.withRows(new WatchedCursor(rows, () -> meter.log(tokens.sql(), nanos, false, traffic)));
        } else {
            meter.log(tokens.sql(), nanos, outcome == null, traffic);
        }
    }

    /** The text with each table's prototype on the node. */
    public String textOn(Node node) throws SQLException {
        return compiled.plan == null ? tokens.sql() : render(Placement.prototypes(node));
    }

    /** The user's text with the physical names of a placement. It takes the user's parameters as they are. */
    public String directText(Placement placement) throws SQLException {
        String text = keptText(placement);
        if (text == null) {
            text = render(placement);
            keepText(placement, text);
        }
        return text;
    }

    /** The text that an earlier execution sent there with just the user's parameters. */
    @Nullable
    public String keptText(Placement placement) {
        return placement.onlyShard() < 0 ? null : planned.directTexts().get(placement.onlyShard());
    }

    public void keepText(Placement placement, String text) {
        Map<Integer, String> texts = planned.directTexts();
        if (placement.onlyShard() >= 0 && planned.keepsTexts() && texts.size() * text.length() < KEPT_CHARACTERS) {
            texts.put(placement.onlyShard(), text);
        }
    }

    private String render(Placement placement) throws SQLException {
        return Sql.verbatim(plan().direct().sql(), this, placement);
    }
}
