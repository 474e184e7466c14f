package io.shardjdbc.internal.server.session;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.server.guard.CanonicalText;
import io.shardjdbc.internal.server.guard.Confinement;
import io.shardjdbc.internal.server.guard.LabelledEdits;
import io.shardjdbc.internal.server.protocol.BinaryParameters;
import io.shardjdbc.internal.server.protocol.ClientCharset;
import io.shardjdbc.internal.server.protocol.ColumnDefinition;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A statement with parameters. A query or write keeps its plan, and its values are bound. Any other statement, or one
 * that reads the session, has its values written into its text and goes the way of any text.
 */
public final class PreparedQuery {
    private static final int MOST_PARAMETERS = 0xffff;
    private static final int OVERHEAD = 400;
    private static final int BYTES_PER_TOKEN = 32;

    private final ClientStatements statements;
    private final ClientSession session;
    private final Tokens written;
    private final @Nullable Kept kept;

    /** The parameters that stand in a LIMIT. */
    private final int[] inLimits;

    /** A node that prepares {@code BY ?} may take any value for a column's position, where the plan has a constant. */
    private final boolean ordersByParameter;

    private record Kept(ClientStatements.Admitted admitted, PreparedText text, StatementLimits limits) {}

    public PreparedQuery(ClientStatements statements, String sql) throws SQLException {
        this.statements = statements;
        this.session = statements.session();
        this.written = CanonicalText.of(Tokens.of(sql, session.syntax()), session.charset);
        if (written.parameterCount() > MOST_PARAMETERS) {
            throw Errors.limit("A statement may have at most " + MOST_PARAMETERS + " parameters.");
        }
        this.inLimits = IntStream.range(0, written.size())
                .filter(at -> written.is(at, TokenKind.PARAMETER) && Tail.countsRowsAt(written, at))
                .map(written::parameterIndex)
                .toArray();
        this.ordersByParameter = written.all().anyMatch(at -> written.is(at, "BY") && listsParameter(at + 1));
        StatementLimits limits = StatementLimits.of(written);
        ClientStatements.Admitted admitted =
                limits.statement().parsed().isQueryOrWrite() ? statements.admit(limits.statement()) : null;
        this.kept = admitted == null
                ? null
                : new Kept(
                        admitted,
                        session.dispatcher(admitted.schema())
                                .prepare(admitted.tokens().sql()),
                        limits);
    }

    /** Whether an item of the list that starts here starts with a parameter. */
    private boolean listsParameter(int from) {
        int end = written.seek(from, written.size(), at -> written.isAny(at, ")", "LIMIT"));
        for (Span item : written.split(new Span(from, end), ",")) {
            int first = item.from();
            while (written.is(first, "(")) {
                first++;
            }
            if (written.is(first, TokenKind.PARAMETER)) {
                return true;
            }
        }
        return false;
    }

    public int parameterCount() {
        return written.parameterCount();
    }

    boolean isQuery() {
        return kept != null && kept.text.tokens.parsed().kind() == ParsedStatement.StatementKind.QUERY;
    }

    public int length() {
        return written.sql().length();
    }

    /** Roughly, what it takes of the heap. */
    long bytes() {
        return OVERHEAD + 2L * length() + (long) BYTES_PER_TOKEN * written.size();
    }

    public String sql() {
        return written.sql();
    }

    /** Empty where only an execution can tell, which then also reports what is wrong with the statement. */
    public List<ColumnDefinition> columns() {
        if (kept == null || !isQuery()) {
            return List.of();
        }
        // In a session of its own, since describing would begin the client's transaction.
        try (StatementDispatcher apart = session.newDispatcher(kept.admitted.schema())) {
            return apart.describe(kept.text, statement -> {
                ResultSetMetaData columns = statement.getMetaData();
                return columns == null ? List.of() : ResultSender.definitions(columns, kept.admitted.schema());
            });
        } catch (SQLException e) {
            return List.of();
        }
    }

    /**
     * Takes values as {@link BinaryParameters#read} gives them.
     *
     * @param binary whether rows go to the client by the binary protocol
     */
    public Outcome execute(List<@Nullable Object> values, boolean binary) throws SQLException, IOException {
        if (!session.syntax().equals(written.syntax())) {
            return new PreparedQuery(statements, written.sql()).executeChecked(values, binary);
        }
        return executeChecked(values, binary);
    }

    private Outcome executeChecked(List<@Nullable Object> given, boolean binary) throws SQLException, IOException {
        if (given.size() != parameterCount()) {
            throw ServerError.WRONG_ARGUMENTS.of(
                    "The statement has %d parameters, and was given %d".formatted(parameterCount(), given.size()));
        }
        List<@Nullable Object> values = withNumbersInLimits(given);
        boolean bindable = kept != null && kept.admitted.isFixed();
        Binding[] bindings = new Binding[values.size()];
        for (int i = 0; i < bindings.length; i++) {
            bindable &= !(values.get(i) instanceof String text && session.charset.changesInUtf8(text));
            bindings[i] = Binding.of(values.get(i));
        }
        if (kept == null || !bindable) {
            return statements.run(withLiterals(values));
        }
        Confinement.requireStillVisible(kept.admitted.unlisted(), kept.admitted.schema());
        session.activate(kept.admitted.schema());
        return statements.execute(kept.text, kept.admitted, kept.limits, bindings, binary && !ordersByParameter);
    }

    /** PHP binds every value as a string. MySQL takes that in a LIMIT, but not if it is written there. */
    private List<@Nullable Object> withNumbersInLimits(List<@Nullable Object> given) {
        List<@Nullable Object> values = inLimits.length == 0 ? given : new ArrayList<>(given);
        for (int index : inLimits) {
            if (values.get(index) instanceof String text && text.matches("\\d{1,18}")) {
                values.set(index, Long.valueOf(text));
            }
        }
        return values;
    }

    private Tokens withLiterals(List<@Nullable Object> values) throws SQLException {
        LabelledEdits edits = new LabelledEdits(written);
        for (int at = 0; at < written.size(); at++) {
            if (written.is(at, TokenKind.PARAMETER)) {
                edits.replace(Span.of(at), " " + literal(values.get(written.parameterIndex(at))) + " ");
            }
        }
        return edits.result();
    }

    private String literal(@Nullable Object value) {
        if (value instanceof String text) {
            return session.charset.changesInUtf8(text)
                    ? session.charset.literal(text)
                    : Literals.string(text, written.syntax());
        } else if (value instanceof byte[] bytes) {
            return "_binary " + ClientCharset.hex(bytes);
        }
        return value instanceof BigDecimal exact ? exact.toPlainString() : Objects.toString(value, "NULL");
    }
}
