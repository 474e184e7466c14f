package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a text is, and which tables it names, told from its tokens alone. {@link Tokens#parsed} makes it on first need,
 * and the outline waits until it is asked for, so a text whose shape already has a plan pays for neither. Thread-safe.
 */
public final class ParsedStatement {
    public enum StatementKind {
        QUERY,
        WRITE,
        DDL,
        /** Controls the transaction, or sets something in the session. */
        SESSION,
        SHOW,
        /** The database's own EXPLAIN or DESCRIBE, of a statement or of a table. */
        EXPLAIN,
        EXPLAIN_ROUTE,
        /** Has the server run SQL from a string. */
        DYNAMIC,
        /** Several statements. */
        SCRIPT,
        /** Anything else, such as CALL or LOAD DATA. */
        OPAQUE
    }

    /** A table that stored code names. */
    public record TableInCode(Name table, boolean writes) {}

    private static final String[] BEFORE_TABLE =
            "FROM JOIN STRAIGHT_JOIN INTO UPDATE TABLE TABLES USING ONLY COPY HANDLER LOCK IGNORE INSERT REPLACE DELETE LATERAL , ("
                    .split(" ");

    private final Tokens tokens;
    private final StatementKind firstKind;
    private final boolean script;
    private volatile @Nullable Outline outline;

    ParsedStatement(Tokens tokens) {
        this.tokens = tokens;
        this.firstKind = byLeadingWords();
        int semicolon = tokens.find(tokens.all(), ";");
        this.script = semicolon >= 0 && !isInBody(semicolon);
    }

    private StatementKind byLeadingWords() {
        return switch (verb()) {
            case "SELECT", "VALUES", "TABLE", "(" -> StatementKind.QUERY;
            case "INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE" -> StatementKind.WRITE;
            case "WITH" ->
                tokens.hasOutsideBrackets("SET")
                                || tokens.hasOutsideBrackets("INTO")
                                || tokens.hasOutsideBrackets("DELETE")
                        ? StatementKind.WRITE
                        : StatementKind.QUERY;
            case "SHOW" -> StatementKind.SHOW;
            case "DESCRIBE", "DESC" -> StatementKind.EXPLAIN;
            case "EXPLAIN" ->
                tokens.is(1, "ROUTE") && tokens.size() > 2 ? StatementKind.EXPLAIN_ROUTE : StatementKind.EXPLAIN;

            case "CREATE", "ALTER", "RENAME", "TRUNCATE", "COMMENT", "GRANT", "REVOKE", "REFRESH" -> StatementKind.DDL;
            case "VACUUM", "REINDEX", "CLUSTER", "OPTIMIZE", "REPAIR", "CHECK", "CHECKSUM" -> StatementKind.DDL;
            case "DROP" -> when(!tokens.is(1, "PREPARE"), StatementKind.DDL);
            case "DO" -> when(tokens.has(Feature.DO_BLOCKS), StatementKind.DDL);
            case "LOCK" -> when(namesLockedTables() || tokens.has(Feature.TRANSACTIONAL_LOCK), StatementKind.DDL);
            case "UNLOCK" -> when(namesLockedTables(), StatementKind.DDL);
            case "ANALYZE", "ANALYSE" ->
                when(
                        !tokens.has(Feature.ANALYZE_EXPLAINS)
                                || tokens.isAny(1, "TABLE", "TABLES", "LOCAL", "NO_WRITE_TO_BINLOG"),
                        StatementKind.DDL);

            case "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE", "XA" -> StatementKind.SESSION;
            case "START" -> when(tokens.is(1, "TRANSACTION"), StatementKind.SESSION);
            case "USE" -> when(tokens.has(Feature.USE), StatementKind.SESSION);
            case "END", "ABORT", "RESET" -> when(tokens.has(Feature.END_ABORT_RESET_DISCARD), StatementKind.SESSION);
            case "DISCARD" ->
                when(tokens.has(Feature.END_ABORT_RESET_DISCARD) && tokens.is(1, "ALL"), StatementKind.SESSION);
            // BEGIN NOT ATOMIC ... END is a block of statements.
            case "BEGIN" ->
                when(
                        !tokens.has(Feature.COMPOUND_STATEMENTS) || tokens.size() == 1 || tokens.is(1, "WORK"),
                        StatementKind.SESSION);
            case "SET" -> {
                boolean other = tokens.isAny(1, "STATEMENT", "PASSWORD") || tokens.are(1, "DEFAULT", "ROLE");
                yield when(!(other && tokens.has(Feature.SET_BEYOND_SESSION)), StatementKind.SESSION);
            }

            case "EXECUTE" -> when(tokens.has(Feature.DYNAMIC_SQL) && tokens.is(1, "IMMEDIATE"), StatementKind.DYNAMIC);
            case "PREPARE" ->
                tokens.has(Feature.DYNAMIC_SQL) && tokens.is(2, "FROM")
                        ? StatementKind.DYNAMIC
                        : when(tokens.isAny(1, "TRANSACTION", "COMMIT"), StatementKind.SESSION);
            default -> StatementKind.OPAQUE;
        };
    }

    private static StatementKind when(boolean condition, StatementKind kind) {
        return condition ? kind : StatementKind.OPAQUE;
    }

    private boolean namesLockedTables() {
        return tokens.has(Feature.LOCK_TABLES) && tokens.isAny(1, "TABLE", "TABLES");
    }

    /** Whether the first semicolon is inside a routine or a block. */
    private boolean isInBody(int semicolon) {
        boolean compound = tokens.has(Feature.COMPOUND_STATEMENTS);
        Span before = new Span(0, semicolon);
        boolean routine = tokens.isAny(0, "CREATE", "ALTER")
                && before.anyMatch(at -> tokens.isAny(at, "PROCEDURE", "FUNCTION", "TRIGGER", "EVENT", "PACKAGE"));
        return before.anyMatch(at -> tokens.is(at, "ATOMIC"))
                || (compound && (routine || tokens.isAny(0, "IF", "CASE", "WHILE", "LOOP", "REPEAT", "FOR")));
    }

    /** The first token in upper case; empty if there is none. */
    public String verb() {
        return tokens.size() == 0 ? "" : tokens.text(0).toUpperCase(Locale.ROOT);
    }

    public StatementKind kind() {
        return script ? StatementKind.SCRIPT : firstKind;
    }

    /** As {@link #kind}, but for a script that of its first statement. */
    public StatementKind firstKind() {
        return firstKind;
    }

    /** Whether it is an EXPLAIN ROUTE that runs nothing, and so needs no values for its parameters. */
    public boolean onlyShowsRoute() {
        return tokens.are(0, "EXPLAIN", "ROUTE") && !(tokens.is(2, "ANALYZE") && tokens.size() > 3);
    }

    public boolean isQueryOrWrite() {
        return firstKind == StatementKind.QUERY || firstKind == StatementKind.WRITE;
    }

    /** Whether it is a query, or has a WITH clause, after which only the outline can tell. */
    public boolean mayBeQuery() {
        return firstKind == StatementKind.QUERY || tokens.is(0, "WITH");
    }

    /** Whether {@link #outline} is worth trying. {@code TABLE t} must be {@link Shorthands spelt out} first. */
    public boolean mayHaveOutline() {
        return isQueryOrWrite() && !tokens.is(0, "TABLE");
    }

    /** Whether the token is a word with which a query or a write starts. */
    public static boolean isVerb(Tokens tokens, int token) {
        return tokens.isAny(token, "SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE");
    }

    /** Whether it uses one of MySQL's ways of asking about the statement before. */
    public boolean readsDiagnostics() {
        return tokens.has(Feature.DIAGNOSTICS)
                && (tokens.are(0, "GET", "DIAGNOSTICS")
                        || (firstKind == StatementKind.SHOW
                                && (tokens.isAny(1, "WARNINGS", "ERRORS") || tokens.are(1, "COUNT", "(")))
                        || tokens.all().anyMatch(this::isDiagnostic));
    }

    /** Whether a call or variable that asks about the statement before starts at the token. */
    public boolean isDiagnostic(int token) {
        return tokens.is(token + 1, "(")
                ? tokens.isAny(token, "ROW_COUNT", "FOUND_ROWS")
                        && tokens.is(token + 2, ")")
                        && !tokens.is(token - 1, ".")
                : tokens.isAny(
                        token, "@@warning_count", "@@error_count", "@@session.warning_count", "@@session.error_count");
    }

    public Outline outline() throws UnreadableException {
        Outline known = outline;
        if (known == null) {
            if (!tokens.isWellFormed()) {
                throw new UnreadableException(tokens, tokens.size());
            }
            known = new WriteReader(tokens).statement();
            outline = known;
        }
        return known;
    }

    /** Each after those inside it. The rows that an UPDATE, DELETE or MERGE finds are a block too. */
    public List<Blocks.BlockTables> blocks() throws UnreadableException {
        return Blocks.find(outline(), tokens.syntax(), false);
    }

    /** As {@link #blocks}, but a name counts as a table unless every database would take it for a CTE. */
    public List<Blocks.BlockTables> cautiousBlocks() throws UnreadableException {
        return Blocks.find(outline(), tokens.syntax(), true);
    }

    /** Every table that the statement reads or writes, at any depth. */
    public List<From.Named> tables() throws UnreadableException {
        List<From.Named> tables = new ArrayList<>();
        blocks().forEach(block -> tables.addAll(block.tables()));
        if (outline() instanceof Insert insert) {
            tables.add(insert.target());
        }
        return tables;
    }

    /** For a text that may have no outline: the dotted names that stand where a table could. It finds too many. */
    public Stream<Span> possibleTables() {
        return IntStream.range(0, tokens.size())
                .filter(at -> tokens.isName(at) && !tokens.is(at + 1, "."))
                .mapToObj(last -> Expressions.pathEndingAt(tokens, last))
                .filter(path -> tokens.isAny(path.from() - 1, BEFORE_TABLE));
    }

    /** For the text of a view, routine or trigger: the tables that it names, and which of them it may write. */
    public List<TableInCode> tablesInCode() {
        return CodeScan.of(tokens);
    }

    /** Every name in the text, whatever it stands for. */
    public Stream<String> names() {
        return tokens.names(tokens.all());
    }
}
