package io.shardjdbc.internal.server.guard;

import io.shardjdbc.internal.server.guard.NameUse.NameRole;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The text that creates a procedure, a function or a trigger. Its body will run on a node, out of the server's sight, so
 * each statement in it must be one that a client could send. The body is cut at semicolons, and the words of the control
 * structures are taken off the front of each piece.
 */
public final class RoutineText {
    private static final Set<String> CHARACTERISTICS = Words.setOf("""
            UNSIGNED SIGNED ZEROFILL PRECISION VARYING BINARY NOT DETERMINISTIC LANGUAGE SQL CONTAINS NO READS MODIFIES DATA
            SECURITY DEFINER INVOKER""");

    private final Tokens tokens;
    private final int kind;
    private final TokenCursor in;
    private final List<NameUse> names = new ArrayList<>();
    private final List<Span> expressions = new ArrayList<>();
    private final List<Span> statements = new ArrayList<>();
    private int depth;

    /** @param kind the token PROCEDURE, FUNCTION or TRIGGER */
    RoutineText(Tokens tokens, int kind) {
        this.tokens = tokens;
        this.kind = kind;
        this.in = new TokenCursor(tokens, kind + 1);
    }

    /** Where the statement that starts at this token ends: at a semicolon outside any body, or after the last token. */
    public static int endOfStatement(Tokens tokens, int first) {
        TokenCursor in = new TokenCursor(tokens, first);
        if (in.take("CREATE")) {
            AllowedStatement.skipModifiers(in, new ArrayList<>());
            if (in.sees("PROCEDURE", "FUNCTION", "TRIGGER")) {
                RoutineText routine = new RoutineText(tokens, in.at());
                return routine.header() ? routine.body() : tokens.size();
            }
        }
        return semicolon(tokens, first);
    }

    private static int semicolon(Tokens tokens, int from) {
        return Math.min(tokens.seek(from, tokens.size(), at -> tokens.is(at, ";")), tokens.size());
    }

    void read(AllowedStatement whole) throws SQLException {
        whole.require(header() && body() == tokens.size(), tokens.all());
        whole.uses.addAll(names);
        for (Span expression : expressions) {
            whole.rows(expression);
        }
        for (Span statement : statements) {
            statement(statement, whole);
        }
    }

    private boolean header() {
        in.take("IF", "NOT", "EXISTS");
        if (!name(
                tokens.is(kind, "FUNCTION")
                        ? NameRole.NEW_FUNCTION
                        : tokens.is(kind, "TRIGGER") ? NameRole.OBJECT : NameRole.ROUTINE)) {
            return false;
        }
        return tokens.is(kind, "TRIGGER") ? triggerHeader() : routineHeader();
    }

    private boolean name(NameRole role) {
        Name name = in.name();
        return name != null && names.add(new NameUse(role, name.span()));
    }

    private boolean triggerHeader() {
        boolean known = in.takeAny("BEFORE", "AFTER")
                && in.takeAny("INSERT", "UPDATE", "DELETE")
                && in.take("ON")
                && name(NameRole.TABLE)
                && in.take("FOR", "EACH", "ROW");
        if (!tokens.is(in.at() + 1, ":") && in.takeAny("FOLLOWS", "PRECEDES")) {
            in.next();
        }
        return known;
    }

    private boolean routineHeader() {
        if (!in.sees("(")) {
            return false;
        }
        expressions.add(in.bracketed());
        if (in.take("RETURNS")) {
            in.next();
            Span size = in.parenthesised();
            expressions.addAll(size == null ? List.of() : List.of(size));
        }
        while (!in.isDone() && !tokens.is(in.at() + 1, ":")) {
            if (in.take("CHARACTER", "SET")
                    || in.takeAny("CHARSET", "COLLATE", "COMMENT")
                    || CHARACTERISTICS.contains(Words.at(tokens, in.at()))) {
                in.next();
            } else {
                break;
            }
        }
        return !in.isDone();
    }

    /** Returns where it ends. */
    private int body() {
        int end = in.at() - 1;
        do {
            int start = end + 1;
            end = semicolon(tokens, start);
            TokenCursor piece = new TokenCursor(tokens, new Span(start, end));
            while (takeControl(piece)) {
                // Several structures can open before one statement.
            }
            if (piece.sees("END", "UNTIL")) {
                depth--;
                expressions.add(new Span(piece.at() + 1, end));
            } else if (!piece.isDone()) {
                statements.add(piece.rest());
            }
        } while (depth > 0 && end < tokens.size());
        return end;
    }

    private boolean takeControl(TokenCursor piece) {
        if (piece.seesName() && tokens.is(piece.at() + 1, ":")) {
            piece.moveTo(piece.at() + 2);
        } else if (piece.take("BEGIN", "NOT", "ATOMIC") || piece.takeAny("BEGIN", "LOOP", "REPEAT")) {
            depth++;
        } else if (piece.takeAny("IF", "CASE", "WHILE")) {
            depth++;
            return takeCondition(piece);
        } else if (piece.takeAny("ELSEIF", "WHEN")) {
            return takeCondition(piece);
        } else if (piece.sees("DECLARE") && tokens.are(piece.at() + 2, "HANDLER", "FOR")) {
            piece.moveTo(piece.at() + 4);
            do {
                if (!piece.take("SQLSTATE", "VALUE")) {
                    piece.takeAny("SQLSTATE", "NOT");
                }
                piece.next();
            } while (piece.take(","));
        } else {
            return piece.take("ELSE");
        }
        return true;
    }

    /** Moves past the THEN or DO. A CASE inside the condition has a WHEN for each THEN of its own. */
    private boolean takeCondition(TokenCursor piece) {
        int start = piece.at();
        boolean loop = tokens.is(start - 1, "WHILE");
        int open = tokens.is(start - 1, "CASE") ? -1 : 0;
        for (; !piece.isDone(); piece.skip()) {
            int at = piece.at();
            boolean word = !tokens.is(at - 1, ".") && !tokens.is(at + 1, ".");
            if (word && (loop ? piece.sees("DO") : piece.sees("THEN") && --open < 0)) {
                expressions.add(new Span(start, piece.next()));
                return true;
            }
            open += word && piece.sees("WHEN") ? 1 : 0;
        }
        // Left as a statement, which is then denied.
        piece.moveTo(start - 1);
        return false;
    }

    private void statement(Span span, AllowedStatement whole) throws SQLException {
        // After a variable named do, as in WHILE do DO GRANT, any statement would pass for the expression of a DO.
        whole.require(!tokens.is(span.from(), "DO"), span);
        switch (Words.at(tokens, span.from())) {
            case "DECLARE", "RETURN", "LEAVE", "ITERATE", "OPEN", "CLOSE", "SIGNAL", "RESIGNAL", "GET" ->
                whole.rows(span);
            case "FETCH" -> {}
            case "SET" -> assignments(span, whole);
            default -> whole.read(span);
        }
    }

    private void assignments(Span statement, AllowedStatement whole) throws SQLException {
        for (Span item : tokens.split(new Span(statement.from() + 1, statement.to()), ",")) {
            int target = item.from();
            boolean column = tokens.is(kind, "TRIGGER") && tokens.are(target, "NEW", ".");
            int sign = column ? target + 3 : target + 1;
            boolean users = tokens.is(target, TokenKind.VARIABLE)
                    && !tokens.text(target).startsWith("@@");
            if (!tokens.isAny(sign, "=", ":=") || !(users || tokens.isName(target)) || tokens.is(target, "PASSWORD")) {
                throw Denials.of("stored code to set " + tokens.text(target));
            } else if (!column && !users) {
                whole.uses.add(new NameUse(NameRole.LOCAL_VARIABLE, Span.of(target)));
            }
            whole.rows(new Span(sign + 1, item.to()));
        }
    }
}
