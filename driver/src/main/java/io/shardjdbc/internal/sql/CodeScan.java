package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.sql.ParsedStatement.TableInCode;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the names that stand where a table does, in SQL of any procedural dialect. It goes by the keywords before a name
 * and no grammar, and errs towards finding too many.
 */
final class CodeScan {
    private static final String[] OPENS_LIST = {
        "FROM", "UPDATE", "USING", "TRUNCATE", "TABLE", "TABLES", "HANDLER", "COPY"
    };
    private static final String[] ENDS_LIST = {
        "WHERE",
        "SET",
        "GROUP",
        "ORDER",
        "HAVING",
        "SELECT",
        "LIMIT",
        "RETURNING",
        "INTO",
        "VALUES",
        "LOOP",
        "WITH",
        ";"
    };
    private static final String[] INSERTS = {"INSERT", "REPLACE", "MERGE"};
    private static final String[] CHANGES = {
        "UPDATE", "DELETE", "TRUNCATE", "ALTER", "DROP", "RENAME", "COPY", "LOAD", "TEMP", "TEMPORARY"
    };
    private static final String[] BEFORE_NAME = {
        "ONLY", "LATERAL", "IGNORE", "LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IF", "NOT", "EXISTS"
    };

    private final Tokens tokens;
    private final List<TableInCode> found;
    private boolean tableIsNext;
    private boolean inList;
    private boolean inserting;
    private boolean writes;

    private CodeScan(Tokens tokens, List<TableInCode> found) {
        this.tokens = tokens;
        this.found = found;
    }

    static List<TableInCode> of(Tokens tokens) {
        List<TableInCode> found = new ArrayList<>();
        new CodeScan(tokens, found).scan(tokens.all());
        return found;
    }

    private void scan(Span span) {
        TokenCursor words = new TokenCursor(tokens, span);
        while (!words.isDone()) {
            int at = words.at();
            Span inside = words.parenthesised();
            Name name = inside == null && tableIsNext && !isKeyword(at) ? words.name() : null;
            if (inside != null) {
                nested(at, inside);
            } else if (name != null) {
                boolean function = words.sees("(") && inList && !tokens.is(at - 1, "TABLE") && !writes;
                found.addAll(function ? List.of() : List.of(new TableInCode(name, writes)));
                tableIsNext = false;
                inserting = false;
            } else {
                keyword(at);
                words.skip();
            }
        }
    }

    private boolean isKeyword(int at) {
        return tokens.isAny(at, ENDS_LIST) || tokens.isAny(at, BEFORE_NAME) || tokens.is(at, "TABLE");
    }

    private void nested(int open, Span inside) {
        boolean fromIsArgument =
                tokens.isAny(open - 1, "EXTRACT", "SUBSTRING", "TRIM", "OVERLAY") && tokens.find(inside, "(") < 0;
        if (!fromIsArgument) {
            CodeScan inner = new CodeScan(tokens, found);
            inner.inList = tableIsNext && !tokens.is(open - 1, "USING");
            inner.tableIsNext = inner.inList;
            inner.writes = writes;
            inner.scan(inside);
        }
        tableIsNext = false;
    }

    private void keyword(int at) {
        if (tokens.isAny(at, BEFORE_NAME) || tokens.is(at - 1, ".")) {
            return;
        }
        // As in IS DISTINCT FROM, FOR UPDATE, CREATE OR REPLACE and replace(...).
        boolean inOtherSense = tokens.is(at, "FROM")
                ? (tokens.is(at - 1, "DISTINCT") && tokens.isAny(at - 2, "IS", "NOT"))
                : (tokens.isAny(at - 1, "FOR", "KEY", "OR", "RETURNS") && !tokens.is(at - 2, "."))
                        || (tokens.is(at + 1, "(") && tokens.isAny(at, "REPLACE", "INSERT", "TRUNCATE"));
        boolean opensList = !inOtherSense && tokens.isAny(at, OPENS_LIST);
        boolean inserts = !inOtherSense && tokens.isAny(at, INSERTS);
        writes =
                inserts || (!inOtherSense && tokens.isAny(at, CHANGES)) || (writes && !tokens.isAny(at, "SELECT", ";"));
        inList = opensList || (inList && !tokens.isAny(at, ENDS_LIST));
        inserting = inserts || (inserting && tokens.is(at, "INTO"));
        tableIsNext = opensList
                || inserting
                || tokens.isAny(at, "JOIN", "STRAIGHT_JOIN", "SETOF", "REFERENCES")
                || (inList && tokens.is(at, ","));
    }
}
