package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How one statement reads or moves the ids that a connection remembers. Found once per text. Thread-safe. */
public final class IdUse {

    /**
     * A call that reads or moves a value.
     *
     * @param argument what names the sequence; empty for the last id
     */
    record IdCall(Span span, Span argument) {
        boolean isAboutLastId() {
            return argument.isEmpty();
        }
    }

    final Tokens tokens;
    final List<IdCall> reads = new ArrayList<>(0);
    final List<IdCall> moves = new ArrayList<>(0);

    /** Draws from the sequences of a MyCat configuration, which no node knows. */
    final List<IdCall> namedDraws = new ArrayList<>(0);

    /** Whether the statement runs code that may draw any id. */
    final boolean runsCode;

    /** The function that a statement consists of, as in {@code SELECT place_order(7)}. */
    final @Nullable String soleFunction;

    boolean inserts;

    private IdUse(Tokens tokens) {
        this.tokens = tokens;
        this.runsCode = tokens.isAny(0, "CALL", "LOAD", "{") || (tokens.is(0, "DO") && tokens.has(Feature.DO_BLOCKS));
        TokenCursor cursor = new TokenCursor(tokens, 0);
        while (!cursor.isDone()) {
            int token = cursor.next();
            if (tokens.is(token, TokenKind.WORD)) {
                readWord(token, cursor);
            } else if (tokens.is(token, TokenKind.VARIABLE) && tokens.has(Feature.AUTO_INCREMENT)) {
                readVariable(token, cursor);
            }
        }
        cursor.moveTo(0);
        this.soleFunction = reads.isEmpty() && moves.isEmpty() ? soleFunction(cursor) : null;
    }

    /** Null if the statement has nothing to do with remembered ids. */
    public static @Nullable IdUse of(Tokens tokens) {
        boolean runsNow = tokens.parsed().mayHaveOutline() || tokens.isAny(0, "SET", "DO", "CALL", "LOAD", "{");
        if (!runsNow || !tokens.isWellFormed()) {
            return null;
        }
        IdUse use = new IdUse(tokens);
        boolean moves = use.runsCode || use.soleFunction != null || !use.moves.isEmpty() || use.inserts;
        return moves || use.reads() ? use : null;
    }

    /** Whether {@link LastIds#rewrite} has to see the statement before each execution. */
    public boolean reads() {
        return !reads.isEmpty() || !namedDraws.isEmpty();
    }

    /** Whether the statement itself calls a function that reads or moves a remembered id. */
    public boolean callsSequences() {
        return reads() || !moves.isEmpty();
    }

    /** The statement as an insert; null if it is none, or one that we cannot read. */
    @Nullable
    Insert insert() {
        try {
            return inserts && tokens.parsed().outline() instanceof Insert insert ? insert : null;
        } catch (UnreadableException e) {
            return null;
        }
    }

    /** Whether every execution that succeeds makes this call. */
    boolean alwaysMakes(IdCall call) {
        Span span = call.span();
        if (tokens.is(0, "SELECT")) {
            return span.from() == 1 && tokens.size() - span.to() <= (tokens.is(span.to(), "AS") ? 2 : 1);
        }
        Insert statement = insert();
        return statement != null && statement.rows().stream().anyMatch(row -> row.contains(span));
    }

    /** The cursor stands after the word, and stays before any arguments, which may hold further calls. */
    private void readWord(int word, TokenCursor cursor) {
        if (cursor.sees("(")) {
            readFunction(word);
        } else if (cursor.take("VALUE", "FOR")) {
            Name sequence = tokens.isAny(word, "NEXT", "PREVIOUS", "CURRENT") ? cursor.name() : null;
            if (sequence != null) {
                boolean named = tokens.name(sequence.span().from())
                        .toUpperCase(Locale.ROOT)
                        .startsWith(NamedSequences.PREFIX);
                List<IdCall> calls = !tokens.is(word, "NEXT") ? reads : named ? namedDraws : moves;
                calls.add(new IdCall(cursor.since(word), sequence.span()));
            }
        } else if (word == 0 || cursor.sees("INTO")) {
            inserts |= tokens.isAny(word, "INSERT", "REPLACE", "MERGE");
        }
    }

    private void readFunction(int name) {
        if (tokens.has(Feature.IDENTITY_FUNCTIONS) && tokens.isAny(name, "IDENTITY", "SCOPE_IDENTITY")) {
            reads.add(new IdCall(new Span(name, tokens.after(name + 1)), new Span(name, name)));
        }
        if (!tokens.isAny(name, "LAST_INSERT_ID", "LASTVAL", "CURRVAL", "NEXTVAL", "SETVAL")) {
            return;
        }
        boolean inCatalog = tokens.are(name - 2, "pg_catalog", ".");
        if (!isBuiltIn(name) || (tokens.is(name - 1, ".") && !inCatalog)) {
            return;
        }
        Span span = new Span(inCatalog ? name - 2 : name, tokens.after(name + 1));
        List<Span> arguments = tokens.entries(name + 1);
        Span none = new Span(name, name);
        if (tokens.is(name, "LAST_INSERT_ID")) {
            (arguments.isEmpty() ? reads : moves).add(new IdCall(span, none));
        } else if (!arguments.isEmpty()) {
            Span argument = arguments.get(0);
            (tokens.isAny(name, "NEXTVAL", "SETVAL") ? moves : reads).add(new IdCall(span, argument));
        } else if (tokens.is(name, "LASTVAL") && tokens.has(Feature.SEQUENCES_BY_STRING)) {
            reads.add(new IdCall(span, none));
        }
    }

    private boolean isBuiltIn(int function) {
        if (tokens.is(function, "LAST_INSERT_ID")) {
            return tokens.has(Feature.LAST_INSERT_ID);
        }
        // Applications from before MariaDB had sequences define their own nextval('name') and currval('name').
        return tokens.has(Feature.SEQUENCES_BY_STRING)
                || (tokens.has(Feature.SEQUENCES_BY_NAME)
                        && !tokens.is(function, "CURRVAL")
                        && tokens.isName(function + 2));
    }

    private void readVariable(int variable, TokenCursor cursor) {
        boolean assigned = tokens.is(0, "SET") && cursor.sees("=", ":=");
        if (!assigned
                && tokens.isAny(
                        variable, "@@IDENTITY", "@@LAST_INSERT_ID", "@@SESSION.IDENTITY", "@@SESSION.LAST_INSERT_ID")) {
            reads.add(new IdCall(Span.of(variable), new Span(variable, variable)));
        }
    }

    private static @Nullable String soleFunction(TokenCursor cursor) {
        if (!cursor.tokens.has(Feature.FUNCTIONS_SET_LAST_ID) || !cursor.take("SELECT")) {
            return null;
        }
        cursor.take("*", "FROM");
        Name function = cursor.name();
        return function != null && cursor.sees("(") && !cursor.skipPast("FROM") && !Functions.isStable(function.name())
                ? function.name()
                : null;
    }
}
