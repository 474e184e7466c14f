package io.shardjdbc.execute;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardjdbc.catalog.Catalog;
import io.shardjdbc.dialect.Syntax;
import io.shardjdbc.error.Errors;
import io.shardjdbc.monitor.Monitor;
import io.shardjdbc.node.Nodes;
import io.shardjdbc.plan.Plan;
import io.shardjdbc.plan.Planner;
import io.shardjdbc.policy.RowPolicies;
import io.shardjdbc.sql.Outline;
import io.shardjdbc.sql.Shape;
import io.shardjdbc.sql.Shorthands;
import io.shardjdbc.sql.Tokens;
import io.shardjdbc.sql.UnreadableException;
import io.shardjdbc.transaction.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Takes texts to plans, through two bounded caches: one by text, and one by shape. Thread-safe. */
final class Compiler {
    /** Each cache holds about this many characters of SQL; what it keeps for them is some tens of times larger. */
    private static final int CACHED_CHARACTERS = 1_000_000;

    private static final int ENTRY_OVERHEAD = 200;

    private record Key(String text, Syntax syntax, boolean internal) {}

    private final Catalog catalog;
    private final Nodes nodes;
    private final RowPolicies policies;
    private final Monitor monitor;
    private final FunctionKinds functions;
    private final Cache<Object, Prepared> byText = cache();
    private final Cache<Object, Compiled> byShape = cache();

    Compiler(Catalog catalog, Nodes nodes, RowPolicies policies, Monitor monitor) {
        this.catalog = catalog;
        this.nodes = nodes;
        this.policies = policies;
        this.monitor = monitor;
        this.functions = new FunctionKinds(catalog, nodes);
    }

    private static <V> Cache<Object, V> cache() {
        ToIntFunction<Object> length = key -> (key instanceof Key full ? full.text() : (String) key).length();
        // On the caller's thread, so that a closed cluster leaves nothing in the common pool.
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(CACHED_CHARACTERS)
                .<Object, V>weigher((key, value) -> length.applyAsInt(key) + ENTRY_OVERHEAD)
                .build();
    }

    @SuppressWarnings("ReferenceEquality") // A shortcut for the usual case, which then allocates no key.
    private Object key(String text, Syntax syntax, boolean internal) {
        return syntax == nodes.syntax() && !internal ? text : new Key(text, syntax, internal);
    }

    Prepared prepare(String sql, Syntax syntax, boolean internal) throws SQLException {
        Object key = key(sql, syntax, internal);
        Prepared prepared = byText.getIfPresent(key);
        if (prepared == null) {
            prepared = new Prepared(unqualified(Tokens.of(sql, syntax)), true, internal);
            byText.put(key, prepared);
        }
        return prepared;
    }

    /** A plain Statement's text. It may never come again, so it is not kept, but its shape's plan is. */
    Prepared once(Tokens written) throws SQLException {
        Tokens tokens = unqualified(written);
        Prepared prepared = new Prepared(tokens, false, false);
        Compiled known = prepared.hints.withDeleted() ? null : current(Shape.of(tokens), tokens, catalog.version());
        if (known != null && known.ordinary) {
            prepared.traits = Traits.ORDINARY;
            prepared.planned = new Prepared.Planned(known, tokens, false);
        }
        return prepared;
    }

    private Tokens unqualified(Tokens tokens) throws SQLException {
        return DatabaseQualifiers.remove(
                tokens, catalog.layout().config().naming().database());
    }

    private @Nullable Compiled current(String shape, Tokens tokens, long version) {
        Compiled known = byShape.getIfPresent(key(shape, tokens.syntax(), false));
        return known != null && known.version == version ? known : null;
    }

    Prepared.Planned plan(Prepared prepared, Session session) throws SQLException {
        long version = catalog.version();
        Prepared.Planned planned = prepared.planned;
        if (planned != null && planned.compiled().version == version) {
            return planned;
        }
        SessionSchema schema = new SessionSchema(catalog, functions, session);
        IndirectUses indirect = new IndirectUses(catalog, schema, session);
        Tokens tokens = prepared.internal
                ? prepared.tokens
                : policies.apply(indirect.withRowTypes(Shorthands.expand(prepared.tokens)), session);
        String shape = Shape.of(tokens);
        Compiled compiled = current(shape, tokens, version);
        if (compiled == null) {
            indirect.refuseQueriesInText(tokens);
            Plan plan = plan(tokens, schema, session);
            List<String> tables = plan == null
                    ? List.of()
                    : plan.direct().tables().stream()
                            .map(source -> source.table().name())
                            .filter(name -> catalog.layout().configured(name) != null)
                            .toList();
            boolean ordinary = Traits.ORDINARY.equals(prepared.traits)
                    && tokens.equals(prepared.tokens)
                    && !prepared.internal
                    && !prepared.hints.withDeleted();
            compiled = new Compiled(version, plan, Effects.of(tokens, schema), ordinary, monitor, tables);
            if (schema.missedTable()) {
                return new Prepared.Planned(compiled, tokens, false);
            }
            byShape.put(key(shape, tokens.syntax(), false), compiled);
        }
        planned = new Prepared.Planned(compiled, tokens, prepared.precompiled);
        prepared.planned = planned;
        return planned;
    }

    private @Nullable Plan plan(Tokens tokens, SessionSchema schema, Session session) throws SQLException {
        Unplannable unplannable = new Unplannable(tokens, catalog, session);
        if (!unplannable.mentionsManagedName()) {
            return null;
        }
        if (!Outline.startsOne(tokens)) {
            unplannable.refuseIfItNamesTable();
            return null;
        }
        try {
            Plan plan = Planner.plan(tokens, Outline.of(tokens), schema, () -> stopIfCancelled(session));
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
        }
    }

    /** A refusal in the place of a node's error that a sharded table is missing; any other error as it is. */
    SQLException explain(SQLException error, Session session) {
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
