package io.shardjdbc.internal.server.guard;

import io.shardjdbc.internal.server.guard.NameUse.NameRole;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.ddl.ShowForm;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** A statement of a kind that clients may send, with the names that it uses. Any other kind is denied. */
public final class AllowedStatement {
    /** Those that keep their rows in the table's own database. */
    public static final Set<String> ENGINES =
            Words.setOf("INNODB MYISAM ARIA MEMORY HEAP CSV ARCHIVE BLACKHOLE ROCKSDB");

    private static final Set<String> MODIFIERS = Words.setOf("""
            OR REPLACE TEMPORARY UNIQUE FULLTEXT SPATIAL ONLINE IGNORE ALGORITHM UNDEFINED MERGE TEMPTABLE SQL SECURITY
            DEFINER INVOKER""");

    /** These tell of the session, or of what the nodes can do. */
    private static final Set<String> HARMLESS_LISTINGS =
            Words.setOf("VARIABLES STATUS WARNINGS ERRORS COUNT COLLATION CHARSET ENGINES PLUGINS PRIVILEGES");

    /** They only choose the error: a statement that starts with another word is a mistake, rather than forbidden. */
    private static final Set<String> OTHER_VERBS = Words.setOf("""
            CREATE ALTER DROP RENAME SHOW START STOP BEGIN LOCK GRANT REVOKE FLUSH RESET PURGE CHANGE INSTALL UNINSTALL SHUTDOWN
            RESTART HANDLER LOAD BINLOG BACKUP CLONE IMPORT CACHE HELP PREPARE EXECUTE KILL USE EXPLAIN DESCRIBE DESC IF WHILE DO XA""");

    final Tokens tokens;
    final List<NameUse> uses = new ArrayList<>();

    /** DEFINER clauses. Without one, code belongs to the nodes' account. */
    final List<Span> dropped = new ArrayList<>(0);

    boolean changesSchema;

    /** Whether it stores code, which will later run for other users. */
    boolean storesCode;

    boolean createsView;

    private AllowedStatement(Tokens tokens) {
        this.tokens = tokens;
    }

    /** The tokens must come from {@link CanonicalText}. */
    public static AllowedStatement of(Tokens tokens) throws SQLException {
        AllowedStatement statement = new AllowedStatement(tokens);
        statement.read(tokens.all());
        return statement;
    }

    /** Reads the whole statement, or one inside it. */
    void read(Span span) throws SQLException {
        TokenCursor in = new TokenCursor(tokens, span);
        switch (tokens.is(in.at(), "(") ? "SELECT" : Words.at(tokens, in.next())) {
            case "SELECT", "WITH", "VALUES", "TABLE", "INSERT", "REPLACE", "UPDATE", "DELETE", "DO", "SET" ->
                rows(span);
            case "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE", "UNLOCK" -> rows(in.rest());
            case "BEGIN" -> require(in.isDone() || (in.take("WORK") && in.isDone()), span);
            case "START" -> require(in.take("TRANSACTION"), span);
            case "CALL" -> {
                name(NameRole.ROUTINE, in);
                rows(in.rest());
            }
            case "SHOW" -> show(in, span);
            case "EXPLAIN", "DESCRIBE", "DESC" -> explain(in);
            case "ANALYZE", "OPTIMIZE", "CHECK", "CHECKSUM", "REPAIR", "LOCK", "RENAME" -> aboutTables(in, span);
            case "TRUNCATE" -> {
                changesSchema = true;
                NameScan.definition(tokens, span, in.at(), uses);
            }
            case "CREATE", "ALTER", "DROP" -> definition(in, span);
            default -> require(false, span);
        }
    }

    void rows(Span span) throws SQLException {
        NameScan.rows(tokens, span, uses);
    }

    void name(NameRole role, TokenCursor in) throws SQLException {
        Name name = in.name();
        if (name == null || in.sees(".")) {
            throw CanonicalText.syntaxError("a name is missing");
        }
        uses.add(new NameUse(role, name.span()));
    }

    void require(boolean allowed, Span statement) throws SQLException {
        if (!allowed) {
            String start = tokens.text(new Span(statement.from(), Math.min(statement.from() + 2, statement.to())));
            throw OTHER_VERBS.contains(Words.at(tokens, statement.from()))
                    ? Denials.of(start)
                    : CanonicalText.syntaxError("the server knows no statement that starts with '" + start + "'");
        }
    }

    private void explain(TokenCursor in) throws SQLException {
        if (ShowForm.of(tokens) != null && in.at() == 1) {
            name(NameRole.TABLE, in);
            return;
        }
        while (in.takeAny("ROUTE", "ANALYZE", "EXTENDED", "PARTITIONS") || in.take("FORMAT", "=")) {
            if (tokens.is(in.at() - 1, "=")) {
                in.next();
            }
        }
        require(!in.isDone() && !in.sees("EXPLAIN", "DESCRIBE", "DESC", "SET", "FOR"), tokens.all());
        read(in.rest());
    }

    private void aboutTables(TokenCursor in, Span span) throws SQLException {
        in.takeAny("LOCAL", "NO_WRITE_TO_BINLOG");
        if (in.takeAny("TABLE", "TABLES")) {
            changesSchema |= tokens.is(span.from(), "RENAME");
            NameScan.definition(tokens, span, in.at(), uses);
        } else {
            require(tokens.is(span.from(), "ANALYZE") && span.from() == 0, span);
            explain(in);
        }
    }

    private void show(TokenCursor in, Span span) throws SQLException {
        while (in.takeAny("FULL", "EXTENDED", "GLOBAL", "SESSION", "LOCAL", "STORAGE")) {
            // These only say how much.
        }
        if (in.takeAny("COLUMNS", "FIELDS", "INDEX", "INDEXES", "KEYS")) {
            require(in.takeAny("FROM", "IN"), span);
            name(NameRole.TABLE, in);
            database(in);
        } else if (in.take("EVENTS")) {
            database(in);
        } else if (in.take("CREATE")) {
            boolean table = in.takeAny("TABLE", "VIEW", "SEQUENCE");
            require(table || in.takeAny("TRIGGER", "PROCEDURE", "FUNCTION"), span);
            name(table ? NameRole.TABLE : codeRole(in.at() - 1), in);
        } else if (in.take("COUNT", "(", "*", ")")) {
            in.takeAny("WARNINGS", "ERRORS");
        } else {
            require(in.take("CHARACTER", "SET") || HARMLESS_LISTINGS.contains(Words.at(tokens, in.next())), span);
        }
        require(in.isDone() || in.sees("LIKE", "WHERE", "LIMIT"), span);
        rows(in.rest());
    }

    private NameRole codeRole(int kind) {
        return tokens.is(kind, "TRIGGER") ? NameRole.TRIGGER : NameRole.ROUTINE;
    }

    private void database(TokenCursor in) {
        if (tokens.isName(in.at() + 1) && in.takeAny("FROM", "IN")) {
            uses.add(new NameUse(NameRole.DATABASE, new Span(in.at() - 1, in.next() + 1)));
        }
    }

    private void definition(TokenCursor in, Span span) throws SQLException {
        changesSchema = true;
        skipModifiers(in, dropped);
        boolean creates = tokens.is(span.from(), "CREATE");
        String kind = Words.at(tokens, in.next());
        switch (kind) {
            case "TABLE", "TABLES", "SEQUENCE", "VIEW" -> {
                storesCode |= kind.equals("VIEW") && !tokens.is(span.from(), "DROP");
                createsView = kind.equals("VIEW") && creates && span.from() == 0;
                requireLocalStorage(in.rest());
                NameScan.definition(tokens, span, in.at(), uses);
            }
            case "INDEX" -> {
                require(in.skipPast("ON"), span);
                NameScan.definition(tokens, span, in.at(), uses);
            }
            case "TRIGGER", "PROCEDURE", "FUNCTION" -> {
                storesCode = true;
                require(span.from() == 0, span);
                if (creates) {
                    new RoutineText(tokens, in.at() - 1).read(this);
                } else {
                    NameRole role = codeRole(in.at() - 1);
                    in.take("IF", "EXISTS");
                    name(role, in);
                    rows(in.rest());
                }
            }
            default -> require(false, span);
        }
    }

    /** Moves from after CREATE, ALTER or DROP to the kind of object. */
    static void skipModifiers(TokenCursor in, List<Span> definers) {
        while (!in.isDone()) {
            int start = in.at();
            if (in.take("DEFINER", "=")) {
                in.next();
                in.take("(", ")");
                if (in.tokens.is(in.at(), TokenKind.VARIABLE)) {
                    in.next();
                }
                definers.add(in.since(start));
            } else if (in.sees("=") || MODIFIERS.contains(Words.at(in.tokens, start))) {
                in.next();
            } else {
                return;
            }
        }
    }

    /** Options stand outside brackets, except those of partitions, and before any query. */
    private void requireLocalStorage(Span definition) throws SQLException {
        boolean inPartitions = false;
        for (int at = definition.from(); at < definition.to() && !isWord(at, "SELECT"); ) {
            inPartitions |= isWord(at, "PARTITION");
            if (tokens.isAny(at - 1, "DATA", "INDEX") && tokens.is(at, "DIRECTORY") && !tokens.is(at + 1, "(")) {
                throw Denials.of("choosing a table's directory");
            } else if (tokens.is(at, "TABLESPACE")
                    || tokens.are(at, "UNION", "=")
                    || tokens.is(at, "SECONDARY_ENGINE")) {
                throw Denials.of("the table option " + tokens.text(at));
            } else if (tokens.is(at, "ENGINE")) {
                requireLocalEngine(at);
            }
            at = inPartitions ? at + 1 : tokens.after(at);
        }
    }

    private boolean isWord(int at, String word) {
        return tokens.is(at, word) && !tokens.is(at - 1, ".") && !tokens.is(at + 1, ".");
    }

    private void requireLocalEngine(int word) throws SQLException {
        int at = tokens.is(word + 1, "=") ? word + 2 : word + 1;
        boolean isString = tokens.is(at, TokenKind.STRING);
        boolean wordIsName = at == word + 1
                && ((tokens.isAny(word - 1, "CHANGE", "COLUMN", "TABLE", "EXISTS", "TO") && !tokens.is(word - 2, "."))
                        || BuiltIns.has(Words.at(tokens, at)));
        if (!wordIsName && (isString || tokens.isName(at))) {
            String engine = isString ? tokens.string(at) : tokens.name(at);
            if (!ENGINES.contains(engine.toUpperCase(Locale.ROOT))) {
                throw Denials.of("the engine " + engine);
            }
        }
    }

    /** Whether it names a table, a routine or a database, and so must run in one schema and no other. */
    public boolean needsDatabase() {
        return uses.stream()
                        .anyMatch(use -> use.database() < 0
                                && switch (use.role()) {
                                    case TABLE -> !tokens.is(use.path().from(), "DUAL");
                                    case FUNCTION ->
                                        !BuiltIns.has(tokens.name(use.path().from()));
                                    default -> true;
                                })
                && uses.stream().noneMatch(use -> use.role() == NameRole.DATABASE);
    }

    /** The databases that it names. */
    public List<String> databases() {
        List<String> names = new ArrayList<>(0);
        for (NameUse use : uses) {
            if (use.database() >= 0 && !CatalogViews.isCatalog(tokens, use.database())) {
                names.add(tokens.name(use.database()));
            }
        }
        return names;
    }

    public boolean readsCatalog() {
        return uses.stream().anyMatch(use -> CatalogViews.isCatalog(tokens, use.database()));
    }

    /** The strings in a statement that reads about tables in {@code information_schema}. One may say which schema's. */
    public List<String> catalogSubjects() {
        for (NameUse use : uses) {
            if (CatalogViews.isCatalog(tokens, use.database())
                    && !tokens.name(use.path().from() + 2).equalsIgnoreCase("SCHEMATA")) {
                return IntStream.range(0, tokens.size())
                        .filter(tokens::isPlainString)
                        .mapToObj(tokens::string)
                        .toList();
            }
        }
        return List.of();
    }
}
