package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How one statement reads or moves the ids that a connection remembers. Found once per text. Thread-safe. */
public final class IdUse {
    private static final String[] RUNS_NOW = {
        "SELECT", "INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE", "WITH", "VALUES", "SET", "DO", "CALL", "LOAD", "(",
        "{"
    };

    /**
     * A call that reads or moves a value.
     *
     * @param argument what names the sequence; empty for the last id
     */
    record Call(Span span, Span argument) {
        boolean isAboutLastId() {
            return argument.isEmpty();
        }
    }

    final Tokens tokens;
    final List<Call> reads = new ArrayList<>(0);
    final List<Call> moves = new ArrayList<>(0);

    /** Draws from the sequences of a MyCat configuration, which no node knows. */
    final List<Call> namedDraws = new ArrayList<>(0);

    /** Whether the statement runs code that may draw any id. */
    final boolean runsCode;

    /** The function that a statement consists of, as in {@code SELECT place_order(7)}. */
    final @Nullable String soleFunction;

    boolean inserts;

    private IdUse(Tokens tokens) {
        this.tokens = tokens;
        this.runsCode = tokens.isAny(0, "CALL", "LOAD", "{") || (tokens.is(0, "DO") && tokens.has(Feature.DO_BLOCKS));
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.is(i, TokenKind.WORD)) {
                readWord(i);
            } else if (tokens.is(i, TokenKind.VARIABLE) && tokens.has(Feature.AUTO_INCREMENT)) {
                readVariable(i);
            }
        }
        this.soleFunction = reads.isEmpty() && moves.isEmpty() ? soleFunction(tokens) : null;
    }

    /** Null if the statement has nothing to do with remembered ids. */
    public static @Nullable IdUse of(Tokens tokens) {
        if (!tokens.isAny(0, RUNS_NOW) || !tokens.isWellFormed()) {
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
    boolean alwaysMakes(Call call) {
        Span span = call.span();
        if (tokens.is(0, "SELECT")) {
            return span.from() == 1 && tokens.size() - span.to() <= (tokens.is(span.to(), "AS") ? 2 : 1);
        }
        Insert statement = insert();
        return statement != null && statement.rows().stream().anyMatch(row -> row.contains(span));
    }

    private void readWord(int word) {
        if (tokens.is(word + 1, "(")) {
            readFunction(word);
        } else if (tokens.are(word + 1, "VALUE", "FOR")) {
            if (tokens.isAny(word, "NEXT", "PREVIOUS", "CURRENT") && tokens.isName(word + 3)) {
                Span name = Expressions.path(tokens, word + 3);
                boolean named = tokens.name(word + 3).toUpperCase(Locale.ROOT).startsWith(NamedSequences.PREFIX);
                List<Call> calls = !tokens.is(word, "NEXT") ? reads : named ? namedDraws : moves;
                calls.add(new Call(new Span(word, name.to()), name));
            }
        } else if (word == 0 || tokens.is(word + 1, "INTO")) {
            inserts |= tokens.isAny(word, "INSERT", "REPLACE", "MERGE");
        }
    }

    private void readFunction(int name) {
        if (tokens.has(Feature.IDENTITY_FUNCTIONS) && tokens.isAny(name, "IDENTITY", "SCOPE_IDENTITY")) {
            reads.add(new Call(new Span(name, tokens.after(name + 1)), new Span(name, name)));
        }
        if (!tokens.isAny(name, "LAST_INSERT_ID", "LASTVAL", "CURRVAL", "NEXTVAL", "SETVAL")) {
            return;
        }
        boolean inCatalog = tokens.are(name - 2, "pg_catalog", ".");
        if (!isBuiltIn(name) || (tokens.is(name - 1, ".") && !inCatalog)) {
            return;
        }
        Span span = new Span(inCatalog ? name - 2 : name, tokens.after(name + 1));
        List<Span> arguments = tokens.split(new Span(name + 2, span.last()), ",");
        Span none = new Span(name, name);
        if (tokens.is(name, "LAST_INSERT_ID")) {
            (arguments.isEmpty() ? reads : moves).add(new Call(span, none));
        } else if (!arguments.isEmpty()) {
            Span argument = arguments.get(0);
            (tokens.isAny(name, "NEXTVAL", "SETVAL") ? moves : reads).add(new Call(span, argument));
        } else if (tokens.is(name, "LASTVAL") && tokens.has(Feature.SEQUENCES_BY_STRING)) {
            reads.add(new Call(span, none));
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

    private void readVariable(int variable) {
        boolean assigned = tokens.is(0, "SET") && tokens.isAny(variable + 1, "=", ":=");
        if (!assigned
                && tokens.isAny(
                        variable, "@@IDENTITY", "@@LAST_INSERT_ID", "@@SESSION.IDENTITY", "@@SESSION.LAST_INSERT_ID")) {
            reads.add(new Call(Span.of(variable), new Span(variable, variable)));
        }
    }

    private static @Nullable String soleFunction(Tokens tokens) {
        if (!tokens.has(Feature.FUNCTIONS_SET_LAST_ID) || !tokens.is(0, "SELECT")) {
            return null;
        }
        int start = tokens.are(1, "*", "FROM") ? 3 : 1;
        int open = Expressions.path(tokens, start).to();
        boolean sole =
                tokens.isName(start) && tokens.is(open, "(") && tokens.find(new Span(open, tokens.size()), "FROM") < 0;
        return sole ? tokens.name(open - 1) : null;
    }
}
