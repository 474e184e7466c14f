package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.dialect.staging.StagingDialect.Field;
import io.shardjdbc.internal.dialect.staging.StagingDialect.Inline;
import io.shardjdbc.internal.dispatch.CteChain.CtePart;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.ExpectedResult;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link CteChain} as one logical statement after another, atomically, each with the rows of the earlier ones
 * inline. In PostgreSQL no part sees another's writes. Here it would, so a chain in which that could matter is refused.
 */
final class WritingCtes {
    /** The rows are held in memory. */
    private static final int MAX_ROWS = 100_000;

    private static final String FOREIGN_KEY_VIOLATION = "23503";
    private static final Map<String, String> SERIALS =
            Map.of("smallserial", "int2", "serial", "int4", "bigserial", "int8");

    private final StatementDispatcher dispatcher;
    private final Catalog catalog;
    private final PreparedText statement;
    private final Tokens tokens;
    private final Binding[] parameters;
    private final CteChain chain;
    private final Map<CtePart, Inline> results = new HashMap<>();

    WritingCtes(StatementDispatcher dispatcher, PreparedText statement, Binding[] parameters) {
        this.dispatcher = dispatcher;
        this.catalog = dispatcher.cluster().catalog();
        this.statement = statement;
        this.tokens = statement.tokens;
        this.parameters = parameters;
        this.chain = Objects.requireNonNull(CteChain.of(tokens));
    }

    static boolean applies(Tokens tokens, Catalog catalog) {
        CteChain chain = CteChain.of(tokens);
        return chain != null
                && chain.parts().stream().flatMap(part -> part.names().stream()).anyMatch(catalog::isManaged);
    }

    Outcome run(Options options) throws SQLException {
        requireIndependentParts();
        return new CteSnapshot(dispatcher, tokens, chain).atomically(() -> {
            for (CtePart cte : chain.ctes()) {
                boolean used = chain.parts().stream()
                        .anyMatch(part -> chain.inputsOf(part).contains(cte));
                if (used || cte.target() != null) {
                    runCte(cte, used);
                }
            }
            return send(chain.main(), options.withExpect(ExpectedResult.ANY)).stored();
        });
    }

    private void requireIndependentParts() throws SQLException {
        Set<String> changed = new HashSet<>();
        for (CtePart part : chain.parts()) {
            for (String name : part.names()) {
                if (changed.contains(name) || (maySee(name, changed) && isView(name))) {
                    throw refusal("one part uses " + name + " after another may have changed it");
                }
            }
            if (part.target() != null && !part.equals(chain.main())) {
                addChanged(
                        part.target(),
                        !tokens.is(part.body().from(), "INSERT") || part.names().contains("conflict"),
                        changed);
            }
        }
    }

    private void addChanged(String name, boolean cascades, Set<String> changed) throws SQLException {
        Table table = changed.add(name) ? table(name) : null;
        if (table == null) {
            return;
        }
        if (table.isView() || (table.hasTriggers() && !table.isSharded())) {
            throw refusal("a write to " + name + " may change other tables");
        }
        for (ForeignKey key : table.referencedBy()) {
            if (cascades && key.changesChildren()) {
                addChanged(key.child(), true, changed);
            }
        }
    }

    private void runCte(CtePart cte, boolean used) throws SQLException {
        try (Outcome outcome = send(cte, Options.DEFAULT)) {
            Cursor rows = outcome.rows();
            if (used && rows == null) {
                throw Errors.of("WITH query \"" + cte.name() + "\" does not have a RETURNING clause", "0A000", 0);
            } else if (used && rows != null) {
                results.put(cte, inline(cte, rows));
            }
        } catch (SQLException e) {
            // PostgreSQL checks at the end of the whole statement, by when a later part may have put it right.
            throw FOREIGN_KEY_VIOLATION.equals(e.getSQLState()) && laterPartWrites(cte)
                    ? refusal("a foreign key does not hold after " + cte.name() + " ("
                            + dispatcher.logical(e).getMessage() + ")")
                    : e;
        }
    }

    private boolean laterPartWrites(CtePart cte) {
        return chain.parts().stream()
                .anyMatch(part ->
                        part.target() != null && part.body().from() > cte.body().from());
    }

    private Outcome send(CtePart part, Options options) throws SQLException {
        Sql sql = new Sql();
        for (CtePart input : chain.inputsOf(part)) {
            Inline rows = Objects.requireNonNull(results.get(input));
            sql.add(sql.length() == 0 ? "WITH " : ", ").add(tokens.text(input.head()));
            sql.add(
                    " AS (" + rows.sql() + ")",
                    rows.parameters().stream().map(Binding::of).toList());
        }
        List<Binding> own = List.of(Binding.at(tokens, parameters, part.body()::contains));
        tokens.hints().forEach(hint -> sql.add(" /* shard: " + hint + " */"));
        sql.add(" " + tokens.text(part.body()), own);
        return dispatcher.dispatch(statement.rewritten(sql.text()), sql.bindings(), options);
    }

    private Inline inline(CtePart cte, Cursor cursor) throws SQLException {
        StagingDialect staging = dispatcher.cluster().staging;
        long limit = Math.min(MAX_ROWS, dispatcher.cluster().config().stagedRows());
        List<Field> fields = fields(cte, cursor.columns());
        List<@Nullable Object[]> rows = new ArrayList<>();
        while (cursor.next()) {
            if (rows.size() == limit) {
                throw Errors.limit(
                        "The WITH query %s gives more than %d rows, beside one that writes. Work in smaller steps."
                                .formatted(cte.name(), limit));
            }
            @Nullable Object[] row = new Object[fields.size()];
            for (int i = 0; i < row.length; i++) {
                row[i] = staging.read(cursor.row(), i + 1, fields.get(i).type());
            }
            rows.add(row);
        }
        return staging.inline(fields, rows);
    }

    private List<Field> fields(CtePart cte, ResultSetMetaData columns) throws SQLException {
        List<Field> fields = new ArrayList<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            String name = columns.getColumnTypeName(i);
            if (name.matches("_?(text|varchar|bpchar)") && mayHaveOwnCollation(cte)) {
                throw refusal("the text that " + cte.name() + " gives would lose its collation");
            }
            // Quoted, `bit` and `char` do not mean a length of one.
            String type = name.startsWith("\"") ? name : tokens.syntax().quote(SERIALS.getOrDefault(name, name));
            fields.add(new Field(
                    tokens.syntax().quote(columns.getColumnLabel(i)),
                    new ColumnType(ColumnType.Kind.OTHER, type, 0, -1, false, null, null)));
        }
        return fields;
    }

    private boolean mayHaveOwnCollation(CtePart cte) throws SQLException {
        for (String name : cte.names()) {
            Table table = table(name);
            if (name.equals("collate")
                    || (table != null
                            && table.columns().stream()
                                    .anyMatch(column -> column.type().collation() != null))) {
                return true;
            }
        }
        return false;
    }

    /** Only a view that is itself managed can reach a managed table. */
    private boolean maySee(String view, Set<String> changed) {
        return !changed.stream().allMatch(catalog::isManaged) || (!changed.isEmpty() && catalog.isManaged(view));
    }

    private boolean isView(String name) throws SQLException {
        Table table = table(name);
        return table != null && table.isView();
    }

    private @Nullable Table table(String name) throws SQLException {
        return catalog.table(name, dispatcher.session());
    }

    private static SQLException refusal(String reason) {
        return Errors.refused("Cannot run this WITH clause that writes: " + reason
                + ". Send its parts as separate statements in one transaction.");
    }
}
