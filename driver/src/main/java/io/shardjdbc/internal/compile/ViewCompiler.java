package io.shardjdbc.internal.compile;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.compile.Expansion.Trial;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.session.Session;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Keeps each text's {@link Expansion}, and which sessions have passed its trials, until the catalog changes. Thread-safe. */
public final class ViewCompiler {
    private record Passed(
            Trial trial,
            long version,
            @Nullable String role,
            @Nullable String user) {}

    private final Catalog catalog;
    private final FunctionKinds functions;
    private final Cache<Passed, Boolean> passed =
            Caffeine.newBuilder().executor(Runnable::run).maximumSize(10_000).build();

    ViewCompiler(Catalog catalog, FunctionKinds functions) {
        this.catalog = catalog;
        this.functions = functions;
    }

    /** Null if the text can be planned as it is. Allocates nothing for one that has a current plan. */
    public @Nullable Expansion expand(PreparedText prepared, Session session) throws SQLException {
        PreparedText.Planned planned = prepared.planned;
        // In this order, a text whose shape has a plan is never parsed.
        if (prepared.internal || (planned == null && !prepared.tokens.parsed().isQueryOrWrite())) {
            return null;
        }
        long version = catalog.version();
        boolean current = planned != null && planned.compiled().version == version;
        return current || !prepared.tokens.parsed().isQueryOrWrite() ? null : expand(prepared, session, version);
    }

    private @Nullable Expansion expand(PreparedText prepared, Session session, long version) throws SQLException {
        Expansion known = prepared.expansion;
        if (known != null && known.version() == version) {
            for (Trial trial : known.trials()) {
                judge(trial, version, session);
            }
            return known;
        }
        SessionSchema schema = new SessionSchema(catalog, functions, session);
        if (prepared.tokens.parsed().names().noneMatch(schema::mayBeView)) {
            return null;
        }
        Expansion made = new ViewExpander(catalog, session, schema, trial -> judge(trial, version, session))
                .expand(prepared, version);
        prepared.expansion = made;
        return made;
    }

    private void judge(Trial trial, long version, Session session) throws SQLException {
        Passed key = new Passed(trial, version, session.setting("role"), session.setting("session_authorization"));
        if (passed.getIfPresent(key) != null) {
            return;
        }
        String refusal = trial.refusal();
        try {
            boolean hasRow = session.on(catalog.layout().defaultNode(), connection -> {
                try (Statement statement = connection.createStatement()) {
                    return statement.execute(trial.sql())
                            && statement.getResultSet().next();
                }
            });
            if (hasRow && refusal != null) {
                throw Errors.refused(refusal);
            }
        } catch (SQLException e) {
            if (catalog.lastVersion() > version) {
                giveWayToReshard(version, session);
            }
            throw refusal != null && catalog.layout().ddl().isDenied(e) ? Errors.refused(refusal) : e;
        }
        passed.put(key, true);
    }

    /** For when a view has changed in the middle of planning, for which a reshard does not wait. Fails if one may be the cause. */
    void giveWayToReshard(long version, Session session) throws SQLException {
        if (catalog.layout().followed().reshardedSince(version)) {
            String reason = "A reshard changed a view while this statement was planned. Run the transaction again.";
            session.giveWay(reason);
            throw Errors.deadlock(reason);
        }
    }
}
