package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.CacheRecord;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Namespace;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.ReshardNote;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.SchemaError;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.ids.Ids;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.ddl.DdlKinds;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs DDL and the statements akin to it. {@link CommandReader} reads the text into a {@link Command}; this class chooses
 * whether that runs in the session's transaction or step by step, and tells the catalog. Thread-safe.
 */
public final class SchemaChanges {

    /** One physical statement. */
    public record DdlStep(Node node, String sql) {}

    /** What a statement gave: rows, as from MySQL's ANALYZE TABLE, or else a count. */
    public record Answer(
            @Nullable StoredRows rows, long count, @Nullable SQLWarning warnings) {}

    private final Catalog catalog;
    private final Layout layout;
    private final Nodes nodes;
    private final Ids ids;
    private final Transactions transactions;
    private final TableLocks tableLocks;
    private volatile boolean nodesCanPrepare;

    public SchemaChanges(Catalog catalog, Ids ids, Transactions transactions) {
        this.transactions = transactions;
        this.catalog = catalog;
        this.layout = catalog.layout();
        this.nodes = layout.nodes();
        this.ids = ids;
        this.tableLocks = new TableLocks(catalog);
    }

    /** True for DDL on unlisted tables too, since the catalog knows those as well. */
    public boolean handles(Tokens tokens) {
        Name selectedInto = DdlKinds.selectedInto(tokens);
        if (selectedInto != null && layout.configured(selectedInto.name()) != null) {
            return true;
        }
        return tokens.parsed().firstKind() == ParsedStatement.StatementKind.DDL
                && (tokens.parameterCount() == 0 || !tables(tokens).isEmpty());
    }

    /** The configured tables whose rows or columns the statement may change. No I/O. */
    public List<String> tables(Tokens tokens) {
        boolean any = tokens.hasOutsideBrackets("CASCADE") && tokens.isAny(0, "DROP", "TRUNCATE");
        return layout.tables().stream()
                .filter(table ->
                        any || tokens.parsed().names().anyMatch(name -> layout.configured(table.beside(name)) == table))
                .map(TableLayout::name)
                .toList();
    }

    /** The tables that the statement alters, indexes, empties or drops, if it is one that the driver carries out. */
    public List<String> subjects(Tokens tokens, Session session) throws SQLException {
        boolean changes = tokens.is(0, "TRUNCATE")
                || tokens.are(0, "ALTER", "TABLE")
                || tokens.are(0, "DROP", "TABLE")
                || tokens.are(0, "CREATE", "INDEX")
                || tokens.are(0, "CREATE", "UNIQUE");
        return changes
                ? read(tokens, session).tables().stream().map(TableLayout::name).toList()
                : List.of();
    }

    public List<DdlStep> explain(Tokens tokens, Session session) throws SQLException {
        return read(tokens, session).steps(catalog.databases(session));
    }

    public Answer run(Tokens tokens, Session session) throws SQLException {
        if (tokens.has(Feature.LOCK_TABLES)
                && tokens.isAny(0, "LOCK", "UNLOCK")
                && tableLocks.run(
                        tokens, session, () -> new RunningDdl(catalog, ids, transactions, session, false, false))) {
            return new Answer(null, 0, null);
        }
        Command command = read(tokens, session);
        if (command instanceof Command.OnDefaultNode) {
            return onDefaultNode(command, tokens, session);
        }
        if (session.isReadOnly() && !tokens.isAny(0, "ANALYZE", "LOCK", "CHECK")) {
            throw SchemaError.READ_ONLY.on(
                    layout.dialect(), tokens.text(new Span(0, 2)).toUpperCase(Locale.ROOT));
        }
        return isAtomic(command, session) ? atomically(command, tokens, session) : stepByStep(command, tokens, session);
    }

    private Command read(Tokens tokens, Session session) throws SQLException {
        // A change is rare, so it never relies on an earlier answer.
        Namespace namespace = catalog.namespace(session, session::setting, true);
        return CommandReader.read(
                new DdlContext(tokens, catalog, catalog.databases(session), catalog.records(session), namespace));
    }

    private Answer onDefaultNode(Command command, Tokens tokens, Session session) throws SQLException {
        // Temporary tables are one session's own, and MySQL makes and drops them without a commit.
        boolean temporary = tokens.isAny(1, "TEMPORARY", "TEMP")
                || tokens.isAny(2, "TEMPORARY", "TEMP")
                || tokens.is(3, "TEMPORARY");
        boolean commits = !layout.ddl().isTransactional() && !temporary;
        if (commits) {
            session.implicitCommit();
        }
        Answer answer;
        try (RunningDdl change = new RunningDdl(catalog, ids, transactions, session, false, false)) {
            command.run(change);
            answer = change.answer();
        }
        if (commits) {
            session.implicitCommit();
        }
        if (!temporary && tokens.isAny(0, "CREATE", "ALTER", "DROP", "RENAME", "DO")) {
            boolean mayShadow = !layout.ddl().searchPathVariables().isEmpty() && tokens.is(1, "TABLE");
            noteUnlistedChange(session, mayShadow ? tables(tokens) : List.of());
        }
        return answer;
    }

    /** @param shadowed listed tables that it names, and so may have hidden from some sessions */
    private void noteUnlistedChange(Session session, List<String> shadowed) throws SQLException {
        try {
            if (layout.ddl().isTransactional() && session.inTransaction()) {
                session.attempt(() -> noteUncommitted(session, Set.of()));
            } else {
                catalog.tell(shadowed);
            }
        } catch (SQLException e) {
            // The account may make its own tables although it may not write the driver's.
            if (!layout.ddl().isDenied(e)) {
                throw e;
            }
        }
    }

    private boolean isAtomic(Command command, Session session) throws SQLException {
        if (!layout.ddl().isTransactional()) {
            return false;
        }
        if (!session.getAutoCommit() || session.inTransaction()) {
            return true;
        }
        int tables = 0;
        for (TableLayout table : command.tables()) {
            tables += table.isOpenEnded()
                    ? Databases.committed(layout).found(table).size()
                    : table.shardCount();
        }
        return !command.needsAutocommit() && tables <= TableBatches.TABLES_PER_TRANSACTION && canCommitOnAllNodes();
    }

    private boolean canCommitOnAllNodes() throws SQLException {
        if (!nodesCanPrepare && nodes.all().size() > 1 && layout.config().atomicCommit()) {
            if (Each.any(nodes.all(), node -> transactions.obstacle(node) != null)) {
                return false;
            }
            nodesCanPrepare = true;
        }
        // Commits that are made node by node could stop midway, with nothing recorded to finish them by.
        return nodesCanPrepare || nodes.all().size() == 1;
    }

    private Answer atomically(Command command, Tokens tokens, Session session) throws SQLException {
        boolean holdsRows = session.inTransaction() && !catalog.hasUncommittedChanges(session);
        if (tokens.is(0, "LOCK") && session.getAutoCommit() && !session.inTransaction()) {
            throw Errors.of("ERROR: LOCK TABLE can only be used in transaction blocks", "25P01", 0);
        }
        return session.atomically(() -> {
            try (RunningDdl change = new RunningDdl(catalog, ids, transactions, session, true, holdsRows)) {
                change.locks.joinTransaction(session);
                lock(command, tokens, change);
                command.run(change);
                if (!(command instanceof EachShard)) {
                    noteUncommitted(session, change.locks.fenced());
                }
                return change.answer();
            }
        });
    }

    private boolean noteUncommitted(Session session, Set<String> fenced) throws SQLException {
        new Databases(layout, session).store().touch();
        if (catalog.giveOwnView(session, fenced)) {
            session.afterTransaction(() -> catalog.endOwnView(session));
        }
        return true;
    }

    private Answer stepByStep(Command command, Tokens tokens, Session session) throws SQLException {
        session.implicitCommit();
        try (RunningDdl change = new RunningDdl(catalog, ids, transactions, session, false, false)) {
            RunningDdl locker = tableLocks.heldBy(session);
            if (locker != null) {
                change.locks.borrow(locker.locks);
            }
            lock(command, tokens, change);
            command.run(change);
            return change.answer();
        } catch (SQLException e) {
            catalog.invalidate();
            throw e;
        }
    }

    private void lock(Command command, Tokens tokens, RunningDdl change) throws SQLException {
        if (!(command instanceof EachShard) && !command.tables().isEmpty()) {
            catalog.requireRecords(change.databases);
            change.locks.change(command.tables().stream().map(TableLayout::name).toList());
            Records records = change.records();
            for (TableLayout table : command.tables()) {
                CacheRecord.requireKept(table, records);
            }
        }
        // CREATE TABLE IF NOT EXISTS, which applications send when they start, leaves an existing table alone.
        boolean changes =
                tokens.isAny(0, "CREATE", "ALTER", "DROP", "RENAME", "TRUNCATE", "GRANT", "REVOKE", "COMMENT");
        if (changes && !tokens.are(0, "CREATE", "TABLE") && !command.tables().isEmpty()) {
            ReshardNote.requireAtRest(command.tables(), change.records());
        }
    }
}
