package io.shardjdbc.internal.compile;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.Heap;
import io.shardjdbc.internal.monitor.Monitor;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.Planner;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.policy.RowPolicies;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.AliasForms;
import io.shardjdbc.internal.sql.Shorthands;
import io.shardjdbc.internal.sql.StatementShape;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes texts to plans, through two bounded caches: one by text, and one by shape. Thread-safe. */
public final class StatementCompiler {
    /** What each cache holds, by {@link PlanSize#weight}. */
    private static final long CACHED_WEIGHT = Math.min(1_000_000, Heap.BYTES / 300);

    private static final int ENTRY_OVERHEAD = 200;

    private record TextKey(String text, Syntax syntax, boolean internal) {}

    public final ViewCompiler views;

    private final Catalog catalog;
    private final Nodes nodes;
    private final RowPolicies policies;
    private final Monitor monitor;
    private final FunctionKinds functions;
    private final Cache<Object, PreparedText> byText = cache();
    private final Cache<Object, CompiledPlan> byShape = cache();

    public StatementCompiler(Catalog catalog, RowPolicies policies, Monitor monitor) {
        this.catalog = catalog;
        this.nodes = catalog.layout().nodes();
        this.policies = policies;
        this.monitor = monitor;
        this.functions = new FunctionKinds(catalog);
        this.views = new ViewCompiler(catalog, functions);
    }

    private static <V> Cache<Object, V> cache() {
        // On the caller's thread, so that a closed cluster leaves nothing in the common pool.
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(CACHED_WEIGHT)
                .<Object, V>weigher((key, value) ->
                        PlanSize.weight(key instanceof TextKey full ? full.text() : (String) key) + ENTRY_OVERHEAD)
                .build();
    }

    @SuppressWarnings("ReferenceEquality") // A shortcut for the usual case, which then allocates no key.
    private Object key(String text, Syntax syntax, boolean internal) {
        return syntax == nodes.syntax() && !internal ? text : new TextKey(text, syntax, internal);
    }

    public PreparedText prepare(String sql, Syntax syntax, boolean internal) throws SQLException {
        Object key = key(sql, syntax, internal);
        PreparedText prepared = byText.getIfPresent(key);
        if (prepared == null) {
            prepared = new PreparedText(respelt(Tokens.of(sql, syntax)), true, internal);
            byText.put(key, prepared);
        }
        return prepared;
    }

    /** A plain Statement's text. It may never come again, so it is not kept, but its shape's plan is. */
    public PreparedText once(Tokens written) throws SQLException {
        Tokens tokens = respelt(written);
        PreparedText prepared = new PreparedText(tokens, false, false);
        CompiledPlan known =
                prepared.hints.withDeleted() ? null : current(StatementShape.of(tokens), tokens, catalog.version());
        if (known != null && known.ordinary) {
            prepared.handling = Handling.ORDINARY;
            prepared.planned = new PreparedText.Planned(known, tokens, false);
        }
        return prepared;
    }

    /** For a statement that was cut out of a longer text. */
    public PreparedText part(PreparedText whole, String sql) throws SQLException {
        Tokens tokens = AliasForms.respell(Tokens.of(sql, whole.tokens.syntax()), catalog::isManaged);
        return new PreparedText(tokens, whole.precompiled, whole.internal);
    }

    private Tokens respelt(Tokens tokens) throws SQLException {
        String database = catalog.layout().config().naming().database();
        return AliasForms.respell(DatabaseQualifiers.remove(tokens, database), catalog::isManaged);
    }

    private @Nullable CompiledPlan current(String shape, Tokens tokens, long version) {
        CompiledPlan known = byShape.getIfPresent(key(shape, tokens.syntax(), false));
        return known != null && known.version == version ? known : null;
    }

    public PreparedText.Planned plan(PreparedText prepared, Session session) throws SQLException {
        long version = catalog.version();
        PreparedText.Planned planned = prepared.planned;
        if (planned != null && planned.compiled().version == version) {
            return planned;
        }
        SessionSchema schema = new SessionSchema(catalog, functions, session);
        IndirectUses indirect = new IndirectUses(catalog, schema, session);
        Tokens tokens = prepared.internal
                ? prepared.tokens
                : policies.apply(
                        RowAddresses.byKey(indirect.withRowTypes(Shorthands.expand(prepared.tokens)), schema),
                        prepared.hints.withDeleted(),
                        session);
        String shape = StatementShape.of(tokens);
        CompiledPlan compiled = current(shape, tokens, version);
        if (compiled == null) {
            indirect.refuseQueriesInText(tokens);
            Plan plan = plan(tokens, schema, session);
            List<String> tables = plan == null
                    ? List.of()
                    : plan.direct().tables().stream()
                            .map(source -> source.table().name())
                            .filter(name -> catalog.layout().configured(name) != null)
                            .toList();
            boolean ordinary = Handling.ORDINARY.equals(prepared.handling)
                    && tokens.equals(prepared.tokens)
                    && !prepared.internal
                    && !prepared.hints.withDeleted();
            compiled = new CompiledPlan(version, plan, Effects.of(tokens, schema), ordinary, monitor, tables);
            if (schema.missedTable()) {
                return new PreparedText.Planned(compiled, tokens, false);
            }
            byShape.put(key(shape, tokens.syntax(), false), compiled);
        }
        planned = new PreparedText.Planned(compiled, tokens, prepared.precompiled);
        prepared.planned = planned;
        return planned;
    }

    private @Nullable Plan plan(Tokens tokens, SessionSchema schema, Session session) throws SQLException {
        if (tokens.parsed().names().noneMatch(catalog::isManaged)) {
            return null;
        }
        Unplannable unplannable = new Unplannable(tokens, catalog, session);
        if (!tokens.parsed().mayHaveOutline()) {
            unplannable.refuseIfItNamesTable();
            return null;
        }
        PlanSize.requireRoom(tokens);
        try {
            Plan plan = Planner.plan(tokens, tokens.parsed().outline(), schema, () -> stopIfCancelled(session));
            refuseRealViews(plan, schema, session);
            boolean managed = plan.direct().tables().stream()
                    .anyMatch(source -> catalog.isManaged(source.table().name()));
            return managed ? plan : null;
        } catch (UnreadableException e) {
            unplannable.refuseIfItNamesTable(e);
            return null;
        } catch (Stopped e) {
            throw e.reason;
        } catch (StackOverflowError e) {
            throw Errors.limit("The statement nests too deeply for this thread's stack. Simplify it, or raise -Xss.");
        } catch (OutOfMemoryError e) {
            // The estimate cannot know every form. Planning has changed nothing, and all that it made is now garbage.
            throw Heap.tooSmall("The statement", "Split it");
        }
    }

    /** A view that is still in the text was made after the text was expanded. */
    private void refuseRealViews(Plan plan, SessionSchema schema, Session session) throws SQLException {
        for (Source source : plan.direct().tables()) {
            String name = source.table().name();
            if (source.table().isView()
                    && schema.view(name) != null
                    && (plan.targets().contains(source)
                            || View.needsDriver(name, schema.records(), catalog.layout()))) {
                views.giveWayToReshard(catalog.lastVersion(), session);
                throw Errors.refused("The view " + name + " changed while the statement was planned. Run it again.");
            }
        }
    }

    /** A refusal in the place of a node's error that a sharded table is missing; any other error as it is. */
    public SQLException explain(SQLException error, Session session) {
        return new IndirectUses(catalog, new SessionSchema(catalog, functions, session), session).explain(error);
    }

    private static void stopIfCancelled(Session session) {
        try {
            session.checkCancelled();
        } catch (SQLException e) {
            throw new Stopped(e);
        }
    }

    /** Carries a cancellation out through the planner, whose functions throw nothing checked. */
    private static final class Stopped extends RuntimeException {
        private static final long serialVersionUID = 1;

        final SQLException reason;

        Stopped(SQLException reason) {
            super(reason);
            this.reason = reason;
        }
    }
}
