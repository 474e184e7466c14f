package io.shardjdbc.internal.server.guard;

import io.shardjdbc.internal.config.Operation;
import io.shardjdbc.internal.config.Privileges;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.server.config.RoutineOwners;
import io.shardjdbc.internal.server.config.ServedSchema;
import io.shardjdbc.internal.server.config.ServedUser;
import io.shardjdbc.internal.server.guard.NameUse.NameRole;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds one statement to one schema, and makes the text that the driver gets. */
public final class Confinement {
    private static final int UNKNOWN_VARIABLE = 1193;

    /** Each grows to a query of its own. MySQL joins at most 61 tables. */
    private static final int MOST_CATALOG_RELATIONS = 256;

    private final AllowedStatement statement;
    private final Tokens tokens;
    private final ServedSchema schema;
    private final ServedUser user;
    private final Privileges privileges;
    private final LabelledEdits edits;
    private final List<String> unlisted = new ArrayList<>(0);
    private int catalogRelations;
    private boolean namesRoutine;

    private Confinement(AllowedStatement statement, ServedSchema schema, ServedUser user) {
        this.statement = statement;
        this.tokens = statement.tokens;
        this.schema = schema;
        this.user = user;
        this.privileges = user.privilegesIn(schema);
        this.edits = new LabelledEdits(tokens);
    }

    /**
     * The text to run, and its unlisted tables.
     *
     * @param isFleeting whether it has values of the session's, or names a routine that another schema may yet claim
     */
    public record Confined(Tokens tokens, boolean isFleeting, boolean callsCode, List<String> unlisted) {}

    public static Confined apply(
            AllowedStatement statement, ServedSchema schema, ServedUser user, SessionValues.SessionFacts session)
            throws SQLException {
        Confinement confinement = new Confinement(statement, schema, user);
        confinement.checkRights();
        if (confinement.dropsNothing()) {
            return new Confined(Tokens.of("DO 0", statement.tokens.syntax()), false, false, List.of());
        }
        for (NameUse use : statement.uses) {
            confinement.check(use);
        }
        confinement.quoteAfterQualifiers();
        statement.dropped.forEach(span -> confinement.edits.replace(span, " "));
        int before = confinement.edits.count();
        new SessionValues(statement, session, confinement.edits).replace();
        boolean callsCode = confinement.namesRoutine && !statement.storesCode && !statement.tokens.is(0, "SHOW");
        boolean isFleeting = confinement.edits.count() > before || (callsCode && schema.routineOwners() != null);
        return new Confined(confinement.edits.result(), isFleeting, callsCode, confinement.unlisted);
    }

    /** For a prepared statement, since another schema may have made a view of one of these names meanwhile. */
    public static void requireStillVisible(List<String> unlisted, ServedSchema schema) throws SQLException {
        for (String name : unlisted) {
            if (schema.views().isForeign(name)) {
                throw noSuchTable(schema, name);
            }
        }
    }

    /** A script drops a view before it makes it. On the node, the name could be that of something that the schema lacks. */
    private boolean dropsNothing() throws SQLException {
        return tokens.size() == 5
                && tokens.is(0, "DROP")
                && tokens.isAny(1, "VIEW", "TABLE")
                && tokens.are(2, "IF", "EXISTS")
                && tokens.isName(4)
                && isAbsent(tokens.name(4));
    }

    private boolean isAbsent(String name) throws SQLException {
        return schema.config().naming().listedOnly()
                && !schema.isListed(name)
                && !schema.views().isOwn(name)
                // A dump puts views without tables in the places of those that it makes last.
                && !(statement.changesSchema && schema.ownsCode() && schema.hasView(name));
    }

    /** Otherwise a table could be renamed out of its privileges, or read by a view, or by a trigger when another writes. */
    private void checkRights() throws SQLException {
        if (!privileges.allowsEverywhere(Operation.SELECT)) {
            for (String table : TestedTables.of(tokens)) {
                privileges.require(Operation.SELECT, table);
            }
        }
        if (statement.storesCode) {
            requireAllRights("store code");
        }
        if (statement.storesCode
                && schema.ask(
                        connection -> Queries.any(connection, "SELECT 1 FROM DUAL WHERE @@sql_mode LIKE '%ORACLE%'"))) {
            throw Denials.of("stored code in Oracle's syntax");
        }
    }

    private void requireAllRights(String what) throws SQLException {
        if (!Stream.of(Operation.values()).allMatch(privileges::allowsEverywhere)) {
            throw privileges.denied("User '" + user + "' lacks some privilege, and so may not " + what);
        }
    }

    private void check(NameUse use) throws SQLException {
        if (use.database() >= 0 && !unqualify(use)) {
            return;
        }
        String name = tokens.isName(use.path().last()) ? tokens.name(use.path().last()) : "";
        switch (use.role()) {
            case TABLE -> table(use, name);
            case SEQUENCE -> sequence(name);
            case FUNCTION -> function(use, name);
            case NEW_FUNCTION -> newFunction(use, name);
            case LOCAL_VARIABLE -> localVariable(name);
            case ROUTINE -> routine(use, name);
            case TRIGGER -> trigger(name);
            case OBJECT, COLUMN, DATABASE -> {}
        }
    }

    /** Returns false if the name is one of {@code information_schema}, and needs no other check. */
    private boolean unqualify(NameUse use) throws SQLException {
        Span path = use.path();
        Span qualified = new Span(path.from(), path.from() + 3);
        if (path.size() > (use.role() == NameRole.COLUMN ? 5 : 3)
                || !tokens.isName(use.role() == NameRole.DATABASE ? path.last() : qualified.last())) {
            throw CanonicalText.syntaxError("unexpected name " + tokens.text(path));
        }
        boolean reads = !statement.changesSchema && (tokens.parsed().isQueryOrWrite() || tokens.is(0, "SET"));
        if (CatalogViews.isCatalog(tokens, use.database())
                && reads
                && (use.role() == NameRole.TABLE || use.role() == NameRole.COLUMN)) {
            if (use.role() == NameRole.TABLE && ++catalogRelations > MOST_CATALOG_RELATIONS) {
                throw Errors.limit(
                        "A statement may name at most " + MOST_CATALOG_RELATIONS + " relations of information_schema.");
            }
            edits.replace(
                    qualified,
                    use.role() == NameRole.TABLE
                            ? new CatalogViews(tokens, schema, user).replacement(path)
                            : tokens.syntax().quote(tokens.name(qualified.last())));
            return false;
        }
        if (!user.schema(tokens.name(use.database())).equals(schema)) {
            throw Errors.refused("A statement can use only one schema, and this one names "
                    + tokens.name(use.database()) + " beside " + schema.name() + ". Send one statement for each.");
        }
        // A node may have a database of the logical name, so that name must not reach it.
        if (use.role() == NameRole.DATABASE) {
            edits.replace(path, " ");
        } else {
            edits.replace(qualified, tokens.syntax().quote(tokens.name(qualified.last())));
        }
        return true;
    }

    /** The driver takes the schema's name off other names too, which would turn {@code shop.from} into a keyword. */
    private void quoteAfterQualifiers() {
        for (int at = 2; at < tokens.size(); at++) {
            if (tokens.is(at - 1, ".")
                    && tokens.is(at, TokenKind.WORD)
                    && tokens.isName(at - 2)
                    && tokens.name(at - 2)
                            .equalsIgnoreCase(schema.config().naming().database())) {
                edits.replace(Span.of(at), tokens.syntax().quote(tokens.text(at)));
            }
        }
    }

    private void table(NameUse use, String name) throws SQLException {
        if (schema.hides(name)) {
            throw statement.changesSchema
                    ? Errors.refused("The name " + name
                            + " belongs to a shard, to the driver or to another schema. Use another.")
                    : noSuchTable(schema, name);
        } else if (tokens.is(use.path().from(), "DUAL") && use.path().size() == 1) {
            return;
        }
        boolean restricted = !privileges.allowsEverywhere(Operation.SELECT);
        boolean absent = isAbsent(name);
        if (!schema.isListed(name)) {
            unlisted.add(name);
        }
        if (absent && statement.createsView && use.equals(statement.uses.get(0))) {
            newView();
        } else if ((restricted || absent) && !isLeftToDriver(use)) {
            if (absent) {
                throw ServerError.NO_SUCH_TABLE.of(noSuchTable(schema, name).getMessage()
                        + ". This schema has only the tables that its configuration lists.");
            } else if (!statement.changesSchema && !tokens.isAny(0, "SHOW", "DESC", "DESCRIBE")) {
                privileges.require(Operation.SELECT, name);
            }
        }
        for (Operation operation : statement.changesSchema ? Operation.values() : new Operation[0]) {
            privileges.require(operation, name);
        }
    }

    /** In a schema with only listed tables, a view belongs to it through the driver's record, which takes such a table. */
    private void newView() throws SQLException {
        if (!schema.ownsCode()
                && statement.uses.stream()
                        .skip(1)
                        .noneMatch(use -> use.role() == NameRole.TABLE
                                && !tokens.is(use.path().from(), "DUAL"))) {
            throw Errors.refused("A view must read a table where its schema has no dataNode and shares a database.");
        } else if (tokens.are(1, "OR", "REPLACE")) {
            // What it would replace is not the schema's.
            edits.replace(new Span(1, 3), " ");
        }
    }

    private void routine(NameUse use, String name) throws SQLException {
        if (!schema.ownsCode()) {
            throw ServerError.NO_SUCH_FUNCTION.of("The routine " + schema.name() + "." + name
                    + " cannot exist: the schema has no dataNode, and its database is also another schema's.");
        }
        namesRoutine = true;
        RoutineOwners owners = schema.routineOwners();
        if (owners == null) {
            return;
        }
        if (statement.storesCode && !tokens.is(0, "DROP") && (creates(use) || !owners.exists(name))) {
            owners.claim(name);
        }
        if (owners.isForeign(name)) {
            throw ServerError.NO_SUCH_FUNCTION.of("The routine " + schema.name() + "." + name
                    + " cannot exist: another schema with the same dataNode has taken its name. Use another.");
        }
    }

    private boolean creates(NameUse routine) {
        return tokens.is(0, "CREATE") && routine.equals(statement.uses.get(0));
    }

    private void trigger(String name) throws SQLException {
        for (String table : schema.tablesOfTrigger(name)) {
            if (schema.hides(table) || isAbsent(table)) {
                throw Errors.refused("The trigger " + name + " belongs to another schema.");
            }
        }
    }

    /** Whether the driver has read the clause with this name, and so will check it unless it is a common table expression. */
    private boolean isLeftToDriver(NameUse use) {
        try {
            return tokens.parsed().mayHaveOutline()
                    && ((tokens.parsed().outline() instanceof Insert insert
                                    && insert.target().nameSpan().equals(use.path()))
                            || tokens.parsed().blocks().stream()
                                    .anyMatch(block -> names(block.select().from(), use.path())));
        } catch (UnreadableException e) {
            return false;
        }
    }

    private static boolean names(@Nullable From from, Span path) {
        return from instanceof From.Join join
                ? names(join.left(), path) || names(join.right(), path)
                : from instanceof From.Named named && named.nameSpan().equals(path);
    }

    private static SQLException noSuchTable(ServedSchema schema, String name) {
        return ServerError.NO_SUCH_TABLE.of("Table '" + schema.name() + "." + name + "' doesn't exist");
    }

    private void sequence(String name) throws SQLException {
        if (!name.toUpperCase(Locale.ROOT).startsWith("MYCATSEQ_")
                && (schema.hides(name) || schema.config().naming().listedOnly())) {
            throw noSuchTable(schema, name);
        }
        if (tokens.parsed().firstKind() != ParsedStatement.StatementKind.WRITE) {
            privileges.require(Operation.INSERT, name);
        }
    }

    private void function(NameUse use, String name) throws SQLException {
        if (BuiltIns.has(name)) {
            return;
        } else if (!schema.ownsCode() || !schema.hasStoredFunction(name)) {
            throw ServerError.NO_SUCH_FUNCTION.of("FUNCTION " + schema.name() + "." + name
                    + " does not exist, or is one of the nodes' own that the server does not allow");
        }
        requireAllRights("call the stored function " + name);
        routine(use, name);
    }

    /** A call would go to a node's own function of that name, while the guard took it for the stored one. */
    private void newFunction(NameUse use, String name) throws SQLException {
        routine(use, name);
        if (schema.hasStoredFunction(name)) {
            return;
        }
        String call = Literals.string("SELECT " + schema.syntax().quote(name) + "()", schema.syntax());
        for (Node node : schema.nodes()) {
            if (!failsWith(node, "PREPARE shard_probe FROM " + call, ServerError.NO_SUCH_FUNCTION::matches)) {
                throw Denials.of("a stored function with the name of a built-in one, " + name);
            }
        }
    }

    /** Where it is out of scope, a local variable's name would set the session's variable of that name. */
    private void localVariable(String name) throws SQLException {
        String read = "SELECT @@" + schema.syntax().quote(name);
        if (!failsWith(schema.nodes().get(0), read, error -> error.getErrorCode() == UNKNOWN_VARIABLE)) {
            throw Denials.of("stored code to set " + name + ", which is also the name of a system variable");
        }
    }

    private static boolean failsWith(Node node, String sql, Predicate<SQLException> expected) throws SQLException {
        return node.withHelper(connection -> {
            try {
                Queries.execute(connection, sql);
                return false;
            } catch (SQLException e) {
                return expected.test(e);
            }
        });
    }
}
