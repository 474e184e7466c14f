package io.shardjdbc.internal.sql.ddl;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import org.jspecify.annotations.Nullable;

/**
 * A SHOW or DESCRIBE that lists tables or tells about one.
 *
 * @param rest the first token after the words that tell the kind
 */
public record ShowForm(Shown kind, int rest) {
    public enum Shown {
        DATABASES,
        TABLES,
        STATUS,
        TRIGGERS,
        COLUMNS,
        INDEXES,
        CREATE,
        CREATE_TRIGGER
    }

    /** Null for any other statement. */
    public static @Nullable ShowForm of(Tokens tokens) {
        boolean showsObjects = tokens.syntax().has(Feature.SHOW_OBJECTS);
        if (showsObjects && tokens.isAny(0, "DESCRIBE", "DESC", "EXPLAIN") && tokens.isName(1)) {
            boolean statement = tokens.isAny(1, "SELECT", "ROUTE", "TABLE") && tokens.size() > 2;
            return statement || tokens.size() > Expressions.path(tokens, 1).to() + 1
                    ? null
                    : new ShowForm(Shown.COLUMNS, 1);
        }
        if (!tokens.is(0, "SHOW") || !tokens.syntax().has(Feature.SHOW_TABLES)) {
            return null;
        }
        TokenCursor words = new TokenCursor(tokens, 1);
        while (words.sees("FULL", "EXTENDED")) {
            words.skip();
        }
        Shown kind = kind(words, showsObjects);
        return kind == null ? null : new ShowForm(kind, words.at());
    }

    private static @Nullable Shown kind(TokenCursor words, boolean showsObjects) {
        boolean columns = words.sees("COLUMNS", "FIELDS");
        if (words.takeAny("COLUMNS", "FIELDS", "INDEX", "INDEXES", "KEYS")) {
            return words.takeAny("FROM", "IN") && words.seesName() ? (columns ? Shown.COLUMNS : Shown.INDEXES) : null;
        } else if (words.take("TABLES")) {
            return Shown.TABLES;
        } else if (!showsObjects) {
            return null;
        } else if (words.take("CREATE", "TABLE") || words.take("CREATE", "VIEW")) {
            return words.seesName() ? Shown.CREATE : null;
        } else if (words.take("CREATE", "TRIGGER")) {
            return Shown.CREATE_TRIGGER;
        } else if (words.take("TABLE", "STATUS")) {
            return Shown.STATUS;
        } else if (words.takeAny("DATABASES", "SCHEMAS")) {
            return Shown.DATABASES;
        }
        return words.take("TRIGGERS") ? Shown.TRIGGERS : null;
    }
}
