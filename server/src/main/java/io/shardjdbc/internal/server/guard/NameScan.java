package io.shardjdbc.internal.server.guard;

import io.shardjdbc.internal.server.guard.NameUse.NameRole;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the names that can stand for tables, sequences and functions, at one depth of brackets and below.
 *
 * <p>It must never miss one, even in syntax that the driver cannot read, so it goes by keywords and not by a grammar. Only
 * reserved words end a list of tables, since any other could be an alias. Finding too many is safe.
 */
final class NameScan {
    private static final Set<String> BEFORE_NAME =
            Words.setOf("LOW_PRIORITY HIGH_PRIORITY DELAYED IGNORE LATERAL IF NOT EXISTS INTO TO AS");
    private static final Set<String> TAKE_FROM = Words.setOf("EXTRACT TRIM SUBSTRING SUBSTR MID");
    private static final Set<String> TAKE_SEQUENCE = Words.setOf("NEXTVAL LASTVAL SETVAL");
    private static final Set<String> LIST_TABLES =
            Words.setOf("DROP RENAME LOCK ANALYZE OPTIMIZE CHECK CHECKSUM REPAIR");

    private final Tokens tokens;
    private final List<NameUse> found;
    private Span span = new Span(0, 0);

    /** In a definition, before any query, where every dotted name is an object's. */
    private boolean defining;

    /** In a definition, brackets mostly hold lengths and lists of columns. */
    private boolean takesCalls;

    /** Whether the definition may go on as a query. ALTER TABLE has names to its very end. */
    private boolean mayBecomeQuery;

    private boolean fromIsArgument;
    private boolean inList;
    private boolean deleting;
    private @Nullable NameRole next;

    private NameScan(Tokens tokens, boolean defining, List<NameUse> found) {
        this.tokens = tokens;
        this.defining = defining;
        this.found = found;
    }

    /** For a query, a write or an expression. */
    static void rows(Tokens tokens, Span span, List<NameUse> found) throws SQLException {
        new NameScan(tokens, false, found).scan(span, true);
    }

    /** For a statement about tables, which names the first of them at the given token. */
    static void definition(Tokens tokens, Span span, int first, List<NameUse> found) throws SQLException {
        NameScan scan = new NameScan(tokens, true, found);
        scan.next = NameRole.TABLE;
        scan.mayBecomeQuery = tokens.is(span.from(), "CREATE") || tokens.is(first - 1, "VIEW");
        scan.inList = LIST_TABLES.contains(Words.at(tokens, span.from()));
        scan.scan(new Span(first, span.to()), false);
    }

    private void scan(Span tokensToScan, boolean inExpression) throws SQLException {
        span = tokensToScan;
        for (int at = span.from(); at < span.to(); ) {
            if (tokens.is(at, "(")) {
                nested(at, inExpression || takesCalls);
                at = tokens.after(at);
            } else if (tokens.isName(at) && !keyword(at)) {
                at = name(at, inExpression || takesCalls || !defining);
            } else {
                symbol(at++);
            }
        }
    }

    private void symbol(int at) throws SQLException {
        if (tokens.isAny(at, ".", ";")) {
            // MariaDB takes .name for a table, and a keyword before it would pass for a qualifier.
            throw CanonicalText.syntaxError(
                    "unexpected " + tokens.text(at) + " at character " + (tokens.start(at) + 1));
        } else if (tokens.is(at, ",")) {
            next = inList ? NameRole.TABLE : null;
            takesCalls = false;
        } else if (!tokens.isName(at) && !tokens.is(at, "=")) {
            next = null;
        }
    }

    private void nested(int open, boolean inExpression) throws SQLException {
        NameScan inner = new NameScan(tokens, defining, found);
        inner.inList = next == NameRole.TABLE;
        inner.next = TAKE_SEQUENCE.contains(before(open)) ? NameRole.SEQUENCE : next;
        inner.fromIsArgument = TAKE_FROM.contains(before(open));
        inner.mayBecomeQuery = mayBecomeQuery;
        inner.scan(tokens.inside(open), inExpression);
        defining = inner.defining;
        next = null;
    }

    private String before(int at) {
        return at > span.from() ? Words.at(tokens, at - 1) : "";
    }

    /** Returns whether the word is syntax. */
    private boolean keyword(int at) throws SQLException {
        String word = Words.at(tokens, at);
        if (word.equals("INTO") && tokens.isAny(at + 1, "OUTFILE", "DUMPFILE")) {
            throw Denials.of("writing the nodes' files");
        }
        if (mayBecomeQuery
                && (word.equals("SELECT")
                        || word.equals("TABLE")
                        || (word.equals("VALUES") && !tokens.isAny(at + 1, "LESS", "IN")))) {
            defining = false;
        }
        return (next != null && BEFORE_NAME.contains(word))
                || opens(at, word)
                || (defining && opensInDefinition(at, word))
                || (!tokens.is(at + 1, ".") && ends(at, word));
    }

    private boolean opens(int at, String word) {
        return switch (word) {
            case "FROM" -> fromIsArgument || openList();
            case "JOIN" -> {
                deleting = false;
                yield before(at).equals("FOR") || openList();
            }
            case "STRAIGHT_JOIN" -> !inList || openList();
            case "DELETE" -> {
                deleting = !before(at).equals("ON");
                yield true;
            }
            case "USING" -> !deleting || openList();
            case "UPDATE" ->
                (tokens.isAny(at - 1, "KEY", "FOR", "ON") && !tokens.is(at - 2, ".") && at > span.from())
                        ? endList()
                        : openList();
            case "INSERT", "REPLACE" -> tokens.is(at + 1, "(") || expect(NameRole.TABLE);
            case "TABLE", "REFERENCES" -> expect(NameRole.TABLE);
            case "FOR" -> !before(at).equals("VALUE") || expect(NameRole.SEQUENCE);
            case "OF" -> before(at).equals("TYPE") && expect(NameRole.TABLE);
            default -> false;
        };
    }

    private boolean opensInDefinition(int at, String word) {
        return switch (word) {
            case "LIKE" -> takesCalls || expect(NameRole.TABLE);
            case "RENAME" -> tokens.isAny(at + 1, "COLUMN", "INDEX", "KEY") || expect(NameRole.TABLE);
            case "TO" -> !inList || expect(NameRole.TABLE);
            case "DEFAULT", "CHECK", "AS", "PARTITION" -> {
                takesCalls = !word.equals("PARTITION");
                yield true;
            }
            default -> false;
        };
    }

    private boolean ends(int at, String word) {
        return switch (word) {
            case "SELECT" -> {
                fromIsArgument = false;
                yield endList();
            }
            case "WHERE", "HAVING", "LIMIT", "SET", "UNION", "INTO" -> endList();
            case "ORDER", "GROUP" -> before(at).equals("FOR") || !tokens.is(at + 1, "BY") || endList();
            case "WITH", "VALUES" -> at != span.from() || endList();
            default -> false;
        };
    }

    private boolean openList() {
        inList = true;
        return expect(NameRole.TABLE);
    }

    private boolean endList() {
        inList = false;
        next = null;
        return true;
    }

    private boolean expect(NameRole role) {
        next = role;
        return true;
    }

    /** Returns the token after the name. */
    private int name(int at, boolean mayBeCall) {
        Span whole = Expressions.path(tokens, at);
        Span path = tokens.is(whole.last(), "*") && next != null ? new Span(at, whole.to() - 2) : whole;
        boolean brackets = tokens.is(path.to(), "(");
        if (next != null && !(brackets && path.size() == 1 && tokens.is(at, "JSON_TABLE"))) {
            found.add(new NameUse(next, path));
        } else if (brackets && (path.size() > 1 || (mayBeCall && isCall(at)))) {
            found.add(new NameUse(NameRole.FUNCTION, path));
        } else if (path.size() > (defining ? 1 : 3)) {
            found.add(new NameUse(path.size() == 3 ? NameRole.OBJECT : NameRole.COLUMN, path));
        }
        next = null;
        return whole.to();
    }

    /** The name of a derived table or a common table expression may have a list of columns after it. */
    private boolean isCall(int at) {
        return !(at > span.from() && tokens.isAny(at - 1, "AS", ")") && !tokens.is(at - 2, "."))
                && !tokens.are(tokens.after(at + 1), "AS", "(");
    }
}
