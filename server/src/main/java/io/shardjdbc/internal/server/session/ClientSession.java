package io.shardjdbc.internal.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.catalog.ErrorNames;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.server.config.ServedSchema;
import io.shardjdbc.internal.server.config.ServedUser;
import io.shardjdbc.internal.server.guard.AllowedStatement;
import io.shardjdbc.internal.server.guard.SessionValues;
import io.shardjdbc.internal.server.protocol.Capabilities;
import io.shardjdbc.internal.server.protocol.ClientCharset;
import io.shardjdbc.internal.server.protocol.Replies;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a client has between its statements. The driver has a session for each schema that the client has used; one of
 * them is <i>active</i>, and the settings move with the client from one to the next. A transaction cannot.
 * One thread at a time, but any may {@link #cancel}.
 */
public final class ClientSession implements SessionValues.SessionFacts, AutoCloseable {
    final ServedUser user;
    ClientCharset charset;

    /** Null if the client wants results as they are stored, which here is always UTF-8. */
    @Nullable
    ClientCharset results;

    /** From {@code sql_select_limit}; 0 for none. */
    long selectLimit;

    final Holdings holdings;

    /** While a query runs that names neither a variable nor anything that could run stored code. */
    boolean onlyReadsTables;

    private final Peer peer;
    private final Map<ServedSchema, StatementDispatcher> dispatchers = new HashMap<>(2);
    private volatile @Nullable ServedSchema database;
    private ServedSchema activeSchema;
    private volatile StatementDispatcher active;
    private boolean hasBegun;
    private volatile boolean interrupted;

    /** The node's statement whose rows are being read. Guarded by this, so that a cancel cannot reach its successor. */
    private @Nullable Statement streaming;

    /** What stays the same for as long as a client is connected. */
    public record Peer(int id, String host, Capabilities capabilities, int maxPacket, SharedLimits limits) {}

    public ClientSession(Peer peer, ServedUser user, @Nullable ServedSchema database, ClientCharset charset)
            throws SQLException {
        this.peer = peer;
        this.holdings = new Holdings(peer.limits(), user.name());
        this.user = user;
        this.charset = charset;
        this.results = charset;
        this.database = database;
        this.activeSchema = database != null ? database : user.schemas().get(0);
        this.active = dispatcher(activeSchema);
    }

    StatementDispatcher dispatcher(ServedSchema schema) throws SQLException {
        StatementDispatcher dispatcher = dispatchers.get(schema);
        if (dispatcher == null) {
            dispatcher = newDispatcher(schema);
            dispatchers.put(schema, dispatcher);
        }
        return dispatcher;
    }

    StatementDispatcher newDispatcher(ServedSchema schema) throws SQLException {
        StatementDispatcher dispatcher =
                new StatementDispatcher(schema.cluster(peer.capabilities().has(Capabilities.FOUND_ROWS)));
        dispatcher.restrictTo(user.privilegesIn(schema));
        if (schema.userCount() > 1) {
            dispatcher.session().overflowIf(holdings::takeSpareConnection);
            dispatcher.session().acceptIf((node, link) -> accepts(schema, dispatcher, node, link));
        }
        return dispatcher;
    }

    /** A connection that a transaction or a pinned session keeps may serve any statement later. */
    private boolean accepts(ServedSchema schema, StatementDispatcher dispatcher, Node node, Link link) {
        Session session = dispatcher.session();
        if (onlyReadsTables && !session.inTransaction() && !session.isPinned()) {
            return true;
        }
        long version = dispatcher.cluster().catalog().lastVersion();
        return schema.codeVariables().handOver(link, node, user.name(), version);
    }

    /**
     * Stored code can read the warnings and the error that its connection had last. With this setting, a connection that
     * comes from another user is sent a SET first, whose derived table makes MariaDB, too, forget them.
     */
    void willCallCode(ServedSchema schema) throws SQLException {
        String name = ClientCharset.hex(user.name().getBytes(UTF_8));
        dispatcher(schema).session().keepSetting("@shard_user", "(SELECT " + name + " FROM (SELECT 1) AS one)");
    }

    /** Lets ROW_COUNT() and SHOW WARNINGS know of a statement that the driver has not run. */
    Outcome answered(Outcome outcome) {
        active.diagnostics.begin();
        active.diagnostics.ended(outcome);
        return outcome;
    }

    /** Notes the error for SHOW ERRORS, and returns it with the schema's name in the place of its default node's. */
    public SQLException failed(SQLException error) {
        String physical = activeSchema.physicalName();
        String logical = activeSchema.name();
        SQLException reworded = ErrorNames.reworded(
                error,
                message -> message.replace("'" + physical + ".", "'" + logical + ".")
                        .replace("`" + physical + "`.", "`" + logical + "`.")
                        .replace(" " + physical + ".", " " + logical + "."));
        active.diagnostics.begin();
        return active.diagnostics.failed(reworded);
    }

    /** A new session in the same database. */
    public ClientSession renewed(ClientCharset initial) throws SQLException {
        return new ClientSession(peer, user, database, initial);
    }

    public Peer peer() {
        return peer;
    }

    public ServedUser user() {
        return user;
    }

    public ClientCharset charset() {
        return charset;
    }

    public ClientCharset resultsCharset() {
        return results == null ? ClientCharset.UTF8MB4 : results;
    }

    public Syntax syntax() {
        return active.session().syntax();
    }

    StatementDispatcher active() {
        return active;
    }

    ServedSchema activeSchema() {
        return activeSchema;
    }

    ServedSchema database() throws SQLException {
        ServedSchema chosen = database;
        if (chosen == null) {
            throw ServerError.NO_DATABASE.of("No database selected");
        }
        return chosen;
    }

    public void use(String name) throws SQLException {
        ServedSchema schema = user.schema(name);
        activate(schema);
        database = schema;
    }

    /** The schema in which a statement runs. One that names nothing stays where the transaction is. */
    ServedSchema schemaOf(AllowedStatement statement) throws SQLException {
        if (statement.needsDatabase()) {
            return database();
        }
        List<String> named = statement.databases();
        if (!named.isEmpty()) {
            return user.schema(named.get(0));
        }
        return statement.catalogSubjects().stream()
                .map(user::find)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(activeSchema);
    }

    void activate(ServedSchema schema) throws SQLException {
        if (schema.equals(activeSchema)) {
            return;
        }
        Session from = active.session();
        if (from.hasWorked()) {
            throw Errors.refused("A transaction cannot span schemas, and this one has used " + activeSchema.name()
                    + ". Commit or roll back before using " + schema.name() + ".");
        }
        StatementDispatcher to = dispatcher(schema);
        for (String name : holdings.variables) {
            if (Objects.equals(from.setting(name), to.session().setting(name))) {
                continue;
            }
            boolean users = name.startsWith("@");
            String value = Objects.requireNonNullElse(from.setting(name), users ? "NULL" : "DEFAULT");
            run(to, "SET " + (users ? "@" + from.syntax().quote(name.substring(1)) : "@@" + name) + " = " + value);
        }
        to.session().setTransactionIsolation(from.getTransactionIsolation());
        to.session().setAutoCommit(from.getAutoCommit());
        run(to, "SET SESSION TRANSACTION READ " + (from.isReadOnly() ? "ONLY" : "WRITE"));
        if (from.inTransaction() && from.getAutoCommit()) {
            run(to, "BEGIN");
        }
        run(active, "ROLLBACK");
        activeSchema = schema;
        active = to;
    }

    private static void run(StatementDispatcher dispatcher, String sql) throws SQLException {
        dispatcher.execute(sql, Options.DEFAULT).close();
    }

    /** Follows whether the client has begun a transaction, which the driver leaves open until a node is needed. */
    void note(Tokens statement) {
        if (statement.isAny(0, "COMMIT", "ROLLBACK")) {
            hasBegun &= statement.hasOutsideBrackets("TO");
        } else if (statement.isAny(0, "BEGIN", "START", "SAVEPOINT", "INSERT", "UPDATE", "DELETE", "REPLACE")) {
            hasBegun = true;
        }
    }

    public boolean inTransaction() {
        Session session = active.session();
        hasBegun &= session.inTransaction();
        return session.inTransaction() && (hasBegun || session.getAutoCommit() || session.hasWorked());
    }

    /** The flags that end a reply. */
    public int status() {
        return (inTransaction() ? Replies.IN_TRANSACTION : 0)
                | (active.session().getAutoCommit() ? Replies.AUTOCOMMIT : 0)
                | (syntax().backslashEscapes() ? 0 : Replies.NO_BACKSLASH_ESCAPES);
    }

    @Override
    public int id() {
        return peer.id();
    }

    @Override
    public String account() {
        return user.name() + "@" + peer.host();
    }

    @Override
    public @Nullable String databaseName() {
        ServedSchema chosen = database;
        return chosen == null ? null : chosen.name();
    }

    @Override
    public @Nullable String variable(String name) {
        return switch (name) {
            case "character_set_client", "character_set_connection" -> "'" + charset.sqlName() + "'";
            case "character_set_results" -> results == null ? "CAST(NULL AS CHAR(64))" : "'" + results.sqlName() + "'";
            case "collation_connection" ->
                charset == ClientCharset.UTF8MB4 ? null : "'" + charset.defaultCollation() + "'";
            case "autocommit" -> active.session().getAutoCommit() ? "(1 | 0)" : "(0 | 0)";
            case "in_transaction" -> inTransaction() ? "(1 | 0)" : "(0 | 0)";
            case "sql_select_limit" -> "(" + Long.toUnsignedString(selectLimit == 0 ? -1 : selectLimit) + " | 0)";
            case "max_allowed_packet" -> "(LEAST(@@max_allowed_packet, " + peer.maxPacket() + ") | 0)";
            default -> null;
        };
    }

    /** Forgets a cancel that came between commands. */
    public void beginCommand() {
        interrupted = false;
    }

    public void endCommand() {
        if (!active.session().hasWorked()) {
            holdings.giveBackSpareConnection();
        }
    }

    /** Fails if the session has come to hold too much, and must then be closed. */
    void checkHoldings() throws SQLException {
        holdings.after(active.session(), activeSchema);
    }

    void checkInterrupted() throws SQLException {
        if (interrupted) {
            throw ServerError.INTERRUPTED.of("Query execution was interrupted");
        }
    }

    synchronized void reading(@Nullable Statement statement) {
        streaming = statement;
    }

    /** Stops the current command. It talks to the nodes, so it may take a while. */
    public void cancel() throws SQLException {
        interrupted = true;
        active.session().cancel();
        synchronized (this) {
            if (streaming != null && !streaming.isClosed()) {
                streaming.cancel();
            }
        }
    }

    /** Rolls back. */
    @Override
    public void close() {
        try {
            dispatchers.values().forEach(StatementDispatcher::close);
        } finally {
            holdings.release();
        }
    }
}
