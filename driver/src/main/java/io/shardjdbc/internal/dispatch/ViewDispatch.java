package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.compile.Expansion;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.dialect.policy.Guards;
import io.shardjdbc.internal.dialect.schema.ViewDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Dispatcher;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.RequestedKeys;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.ResultColumn;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.rows.ValueFile;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs the statements of one connection that name views, each as its {@link Expansion}. */
final class ViewDispatch {
    /** Holds a text to what the configuration lets the user do, so that no view opens a table that is meant to be closed. */
    interface ExpansionGuard {
        void check(PreparedText written, Expansion expansion) throws SQLException;
    }

    private final Dispatcher dispatcher;
    private final ExpansionGuard guard;

    ViewDispatch(Dispatcher dispatcher, ExpansionGuard guard) {
        this.dispatcher = dispatcher;
        this.guard = guard;
    }

    private @Nullable Expansion expansion(PreparedText prepared) throws SQLException {
        Expansion expansion = dispatcher.cluster().compiler.views.expand(prepared, dispatcher.session());
        if (expansion != null) {
            guard.check(prepared, expansion);
        }
        return expansion;
    }

    /** The text to plan. */
    PreparedText expanded(PreparedText prepared) throws SQLException {
        Expansion expansion = expansion(prepared);
        return expansion == null ? prepared : expansion.text();
    }

    /** Whether the text needs nothing done before or after its plan on account of a view. */
    boolean isPlain(PreparedText prepared) throws SQLException {
        Expansion expansion = expansion(prepared);
        return expansion == null
                || (!expansion.checksRows()
                        && !expansion.hidesId()
                        && !returnsKeysAsRows(expansion)
                        && dispatcher.isPlain(expansion.text()));
    }

    /** There the node's driver asks for keys by RETURNING, and would get the table's columns rather than the view's. */
    private static boolean returnsKeysAsRows(Expansion expansion) {
        return expansion.writesThrough() && expansion.text().tokens.has(Feature.UPDATE_RETURNING);
    }

    /** Null, with nothing run, for a text that has no expansion. */
    @Nullable
    Outcome run(PreparedText prepared, Binding[] parameters, Options options) throws SQLException {
        Expansion expansion = expansion(prepared);
        if (expansion == null) {
            return null;
        }
        RequestedKeys keys = options.keys();
        if (keys.wanted() && keys.positions().isEmpty() && returnsKeysAsRows(expansion)) {
            return withKeys(prepared, parameters, options);
        }
        SqlSupplier<Outcome> write = () -> expansion.returnedChecks().isEmpty()
                ? dispatcher.dispatch(expansion.text(), parameters, options)
                : dispatcher.session().atomically(() -> checked(expansion, parameters, options));
        try {
            return expansion.hidesId() ? dispatcher.lastIds.keepingLast(write) : write.get();
        } catch (SQLException e) {
            String message = String.valueOf(e.getMessage());
            for (int i = 0; i < expansion.guardedViews().size(); i++) {
                if (Guards.hasFailed(e.getSQLState(), message, Expansion.mark(i))) {
                    throw checkFailed(expansion.guardedViews().get(i));
                }
            }
            throw e;
        }
    }

    private Outcome withKeys(PreparedText prepared, Binding[] parameters, Options options) throws SQLException {
        Tokens tokens = prepared.tokens;
        List<String> names = options.keys().names();
        String list = names.isEmpty() ? "*" : Each.join(names, ", ", tokens.syntax()::quote);
        PreparedText returning = tokens.hasOutsideBrackets("RETURNING")
                ? prepared
                : prepared.rewritten(new Edits(tokens)
                        .insertAfter(tokens.size() - 1, " RETURNING " + list)
                        .apply());
        Options forRows = options.forPart().withKeys(RequestedKeys.NONE);
        try (Outcome written = dispatcher.dispatch(returning, parameters, forRows)) {
            StoredRows rows = StoredRows.copyOf(Objects.requireNonNull(written.rows()));
            return Outcome.count(rows.size()).withKeys(rows).withWarnings(written.warnings());
        }
    }

    /** Runs a write whose last returned columns tell whether each row is still in its views. */
    private Outcome checked(Expansion expansion, Binding[] parameters, Options options) throws SQLException {
        List<String> views = expansion.returnedChecks();
        try (Outcome written = dispatcher.dispatch(expansion.text(), parameters, options.forPart())) {
            Cursor rows = Objects.requireNonNull(written.rows());
            Columns columns = Columns.copyOf(rows.columns());
            int width = columns.getColumnCount();
            int shown = width - views.size() - (expansion.returnsId() ? 1 : 0);
            ValueFile kept = new ValueFile();
            ValueFile ids = new ValueFile();
            NodeDriver driver = dispatcher.cluster().catalog().layout().driver();
            long count = 0;
            for (; rows.next(); count++) {
                // The innermost view is the first to object.
                for (int i = views.size() - 1; i >= 0; i--) {
                    if (!rows.row().getBoolean(shown + i + 1)) {
                        throw checkFailed(views.get(i));
                    }
                }
                if (shown > 0) {
                    kept.add(StoredRows.currentRow(rows, shown));
                } else if (expansion.returnsId() && (count == 0 || driver == NodeDriver.CONNECTOR_J)) {
                    ids.add(new Object[] {rows.row().getLong(width)});
                }
            }
            Columns key = Columns.of(ResultColumn.of(driver.keyLabel(), Types.BIGINT));
            return (shown == 0
                            ? Outcome.count(count).withKeys(expansion.returnsId() ? StoredRows.of(key, ids) : null)
                            : Outcome.of(
                                    StoredRows.of(columns.first(shown), kept).cursor()))
                    .withWarnings(written.warnings());
        }
    }

    private SQLException checkFailed(String view) throws SQLException {
        Layout layout = dispatcher.cluster().catalog().layout();
        return new ViewDialect(layout.dialect())
                .checkFailed(layout.defaultNode().database(), view);
    }
}
