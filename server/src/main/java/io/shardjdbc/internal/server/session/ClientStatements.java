package io.shardjdbc.internal.server.session;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Dispatcher;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.RequestedKeys;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.server.config.RowCap;
import io.shardjdbc.internal.server.config.ServedSchema;
import io.shardjdbc.internal.server.config.ServedUser;
import io.shardjdbc.internal.server.guard.AllowedStatement;
import io.shardjdbc.internal.server.guard.CanonicalText;
import io.shardjdbc.internal.server.guard.Confinement;
import io.shardjdbc.internal.server.guard.Denials;
import io.shardjdbc.internal.server.guard.RoutineText;
import io.shardjdbc.internal.server.guard.ShowQueries;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.Shorthands;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.session.SessionVariable;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Blob;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a client's texts through the guard to the driver, or to whatever else in the server runs them. */
public final class ClientStatements {
    private static final int FETCH_SIZE = 64;

    private final ClientSession session;
    private final ProcessList processes;
    private final ClientFiles files;
    private final Map<String, String> named = new HashMap<>(0);

    /** The sessions of a server. */
    public interface ProcessList {
        Outcome show(ServedUser asker, boolean fullTexts) throws SQLException;

        void kill(ServedUser asker, long id, boolean onlyStatement) throws SQLException;
    }

    /** Asks the client for a file, which must then be closed. */
    public interface ClientFiles {
        InputStream open(String name) throws IOException;
    }

    /** Takes what a statement gave, and closes it. */
    public interface Receiver {
        void accept(Outcome outcome, boolean isLast) throws SQLException, IOException;
    }

    /**
     * A statement that has passed the guard.
     *
     * @param isFixed whether it would do so unchanged at any time
     * @param unlisted its names of tables that the configuration does not list, which may yet become views
     * @param onlyReadsTables whether it is a query of listed tables, with no variable and no stored function
     */
    record Admitted(
            ServedSchema schema,
            Tokens tokens,
            boolean isFixed,
            boolean readsCatalog,
            List<String> unlisted,
            boolean onlyReadsTables) {}

    public ClientStatements(ClientSession session, ProcessList processes, ClientFiles files) {
        this.session = session;
        this.processes = processes;
        this.files = files;
    }

    ClientSession session() {
        return session;
    }

    /** Stops at the first error. */
    public void runAll(String text, boolean severalAllowed, Receiver receiver) throws SQLException, IOException {
        Tokens all = Tokens.of(text, session.syntax());
        for (int first = 0; ; ) {
            int end = RoutineText.endOfStatement(all, first);
            boolean isLast = end >= all.size();
            if (!isLast && !severalAllowed) {
                throw CanonicalText.syntaxError(
                        "a statement follows the semicolon, and the client has not asked for several");
            }
            int from = first == 0 ? 0 : all.end(first - 1);
            Tokens one = first == 0 && isLast
                    ? all
                    : Tokens.of(all.sql().substring(from, isLast ? all.sql().length() : all.start(end)), all.syntax());
            receiver.accept(run(one), isLast);
            if (isLast) {
                return;
            } else if (all.syntax().equals(session.syntax())) {
                first = end + 1;
            } else {
                all = Tokens.of(all.sql().substring(all.end(end)), session.syntax());
                first = 0;
            }
        }
    }

    public Outcome run(String statement) throws SQLException, IOException {
        return run(Tokens.of(statement, session.syntax()));
    }

    Outcome run(Tokens written) throws SQLException, IOException {
        session.checkInterrupted();
        StatementLimits limits = StatementLimits.of(CanonicalText.of(written, session.charset));
        Tokens tokens = limits.statement();
        if (tokens.parameterCount() > 0) {
            throw CanonicalText.syntaxError("a ? can stand only in a prepared statement");
        }
        Outcome own = runInServer(tokens);
        if (own != null) {
            return own;
        }
        Admitted admitted = admit(tokens);
        session.activate(admitted.schema());
        if (admitted.tokens().is(0, "SET")) {
            return holding(admitted, false, new SetStatement(session, admitted.tokens())::run);
        }
        return execute(
                session.active().cluster().compiler.once(admitted.tokens()),
                admitted,
                limits,
                Dispatcher.NO_PARAMETERS,
                false);
    }

    private @Nullable Outcome runInServer(Tokens tokens) throws SQLException, IOException {
        TokenCursor in = new TokenCursor(tokens, 0);
        if (in.take("SHOW", "PROCESSLIST") || in.take("SHOW", "FULL", "PROCESSLIST")) {
            return session.answered(processes.show(session.user, tokens.is(1, "FULL")));
        } else if (in.take("LOAD", "DATA")) {
            return session.answered(new LoadData(this, LoadClauses.read(in)).run(files));
        } else if (in.sees("PREPARE", "EXECUTE", "DEALLOCATE") || in.seesAll("DROP", "PREPARE")) {
            return new NamedStatements(this, named, in).run();
        } else if (in.take("USE")) {
            session.use(name(in));
        } else if (in.take("KILL")) {
            kill(in);
        } else if (in.take("CREATE", "DATABASE", "IF", "NOT", "EXISTS")
                || in.take("CREATE", "SCHEMA", "IF", "NOT", "EXISTS")) {
            // A dump begins so.
            session.user.schema(in.seesName() ? tokens.name(in.at()) : "");
        } else if (!in.isDone()) {
            return null;
        }
        return session.answered(Outcome.count(0));
    }

    static String name(TokenCursor in) throws SQLException {
        if (!in.seesName()) {
            throw CanonicalText.syntaxError("a name is missing");
        }
        return in.tokens.name(in.next());
    }

    private void kill(TokenCursor in) throws SQLException, IOException {
        in.takeAny("HARD", "SOFT");
        boolean onlyStatement = in.take("QUERY");
        in.take("CONNECTION");
        if (in.isDone() || in.sees("USER", "ID")) {
            throw Denials.of("KILL, except with the id of one of your own sessions");
        }
        // A number needs no node, all of whose connections may be waiting for the victim.
        boolean literal = in.rest().size() == 1 && in.tokens.is(in.at(), TokenKind.NUMBER);
        String id = in.tokens.text(in.rest());
        processes.kill(
                session.user,
                (long) StatementLimits.number(
                        literal ? id : String.valueOf(values(id).get(0))),
                onlyStatement);
    }

    /** The values of a client's list of expressions. */
    List<@Nullable Object> values(String expressions) throws SQLException, IOException {
        try (Outcome outcome = run("SELECT " + expressions)) {
            return firstRow(outcome);
        }
    }

    static List<@Nullable Object> firstRow(Outcome outcome) throws SQLException {
        Cursor rows = outcome.rows();
        if (rows == null || !rows.next()) {
            throw ServerError.WRONG_ARGUMENTS.of("Expected a value");
        }
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 1; i <= rows.columns().getColumnCount(); i++) {
            Object value = rows.object(i);
            values.add(
                    value instanceof Number
                            ? value
                            : value instanceof byte[] || value instanceof Blob
                                    ? rows.row().getBytes(i)
                                    : rows.row().getString(i));
        }
        return values;
    }

    /** @param canonical from {@link CanonicalText} */
    Admitted admit(Tokens canonical) throws SQLException {
        Tokens tokens = Shorthands.expand(ShowQueries.rewrite(canonical, session.user, session::database));
        AllowedStatement statement = AllowedStatement.of(tokens);
        ServedSchema schema = session.schemaOf(statement);
        Confinement.Confined confined = Confinement.apply(statement, schema, session.user, session);
        if (confined.callsCode()) {
            session.willCallCode(schema);
        }
        boolean isFixed = !confined.isFleeting()
                && !statement.readsCatalog()
                && (statement.needsDatabase() || !statement.databases().isEmpty());
        boolean namesVariable = tokens.all().anyMatch(at -> SessionVariable.isUsers(tokens, at));
        if (namesVariable && readsUnsetVariable(tokens)) {
            // Only stored code could have given it a value, perhaps code that was made past the driver.
            schema.codeVariables().doubt();
        }
        boolean onlyReadsTables = tokens.parsed().kind() == ParsedStatement.StatementKind.QUERY
                && !namesVariable
                && !confined.callsCode()
                && confined.unlisted().isEmpty();
        return new Admitted(
                schema, confined.tokens(), isFixed, statement.readsCatalog(), confined.unlisted(), onlyReadsTables);
    }

    private boolean readsUnsetVariable(Tokens tokens) {
        return tokens.all()
                .anyMatch(at -> SessionVariable.isUsers(tokens, at)
                        && !tokens.is(at + 1, ":=")
                        && !(tokens.is(0, "SET") && tokens.isAny(at - 1, "SET", ",") && tokens.is(at + 1, "="))
                        && !session.holdings.variables.contains(SessionVariable.usersName(tokens, at)));
    }

    /**
     * The statement's schema must be active.
     *
     * @param binary whether rows go to the client by the binary protocol, and so may come from the node by it
     */
    Outcome execute(
            PreparedText prepared, Admitted admitted, StatementLimits limits, Binding[] parameters, boolean binary)
            throws SQLException {
        Tokens tokens = prepared.tokens;
        Options options = Options.DEFAULT.withEscapes(false).withTimeoutSeconds(limits.seconds());
        boolean isQuery = tokens.parsed().kind() == ParsedStatement.StatementKind.QUERY;
        if (isQuery) {
            options = options.withMaxRows(mostRows(tokens, admitted, limits)).withFetchSize(fetchSize(prepared));
            if (binary) {
                options = options.withPreparer(admitted.schema().preparer());
            }
        } else if (tokens.isAny(0, "INSERT", "REPLACE")
                || (tokens.is(0, "UPDATE") && tokens.hasAnywhere("LAST_INSERT_ID"))) {
            options = options.withKeys(RequestedKeys.ALL);
        }
        StatementDispatcher dispatcher = session.active();
        Options chosen = options;
        Outcome outcome = holding(
                admitted,
                dispatcher.handling(prepared).isPlain(),
                () -> dispatcher.execute(prepared, parameters, chosen));
        if (!isQuery) {
            session.note(tokens);
        }
        return outcome;
    }

    /** Runs a statement and counts what it leaves in the session, as one that fails or looks plain may too. */
    private Outcome holding(Admitted admitted, boolean isPlain, SqlSupplier<Outcome> statement) throws SQLException {
        Outcome outcome;
        try {
            if (!isPlain) {
                session.holdings.before(admitted.tokens(), admitted.schema());
            }
            session.onlyReadsTables = admitted.onlyReadsTables();
            outcome = statement.get();
        } catch (SQLException e) {
            session.checkHoldings();
            throw e;
        } finally {
            session.onlyReadsTables = false;
            if (admitted.tokens().is(0, "CREATE")) {
                // The schema's other cluster learns of new code only a little later.
                admitted.schema().codeVariables().doubt();
            }
        }
        try {
            session.checkHoldings();
        } catch (SQLException e) {
            outcome.close();
            throw e;
        }
        return outcome;
    }

    /** A query's own LIMIT goes before the session's, and that before the schema's. */
    private long mostRows(Tokens tokens, Admitted admitted, StatementLimits limits) {
        long asked = limits.rows() > 0 ? limits.rows() : session.selectLimit;
        RowCap cap = admitted.readsCatalog() ? RowCap.NONE : admitted.schema().rowCap();
        if ((asked == 0 && cap.rows() == 0) || limitsItself(tokens, tokens.all())) {
            return 0;
        }
        return asked > 0 ? asked : cap.of(tokens);
    }

    private static boolean limitsItself(Tokens tokens, Span query) {
        return (tokens.is(query.from(), "(") && tokens.after(query.from()) == query.to())
                ? limitsItself(tokens, tokens.inside(query.from()))
                : Stream.of("LIMIT", "FETCH", "INTO").anyMatch(word -> tokens.find(query, word) >= 0);
    }

    /** A stream keeps its connection busy, so a query after which the driver must ask something is read whole. */
    private int fetchSize(PreparedText query) throws SQLException {
        StatementDispatcher dispatcher = session.active();
        if (!query.tokens.hasAnywhere("FROM") || !dispatcher.isPlain(query)) {
            return 0;
        }
        return session.activeSchema().usesConnectorJ() ? Integer.MIN_VALUE : FETCH_SIZE;
    }
}
