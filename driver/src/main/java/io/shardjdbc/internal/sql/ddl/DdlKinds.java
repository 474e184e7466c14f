package io.shardjdbc.internal.sql.ddl;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells what kind of object a statement makes, alters or drops. */
public final class DdlKinds {

    /** What a column, a default or a query on any shard may refer to. */
    public static final Set<String> SHARED_OBJECTS = Set.of(
            "TYPE",
            "DOMAIN",
            "EXTENSION",
            "FUNCTION",
            "ROUTINE",
            "AGGREGATE",
            "COLLATION",
            "CAST",
            "OPERATOR",
            "SEARCH",
            "ALIAS",
            "CONSTANT",
            "LANGUAGE",
            "SCHEMA",
            "PRIVILEGES");

    private static final Set<String> OTHER_OBJECTS = Set.of(
            "TABLE",
            "TABLES",
            "INDEX",
            "KEY",
            "VIEW",
            "TRIGGER",
            "PROCEDURE",
            "EVENT",
            "PACKAGE",
            "SEQUENCE",
            "POLICY",
            "RULE",
            "STATISTICS",
            "PUBLICATION",
            "SYNONYM",
            "DATABASE",
            "OBJECTS",
            "OWNED",
            "USER",
            "ROLE",
            "SYSTEM",
            "SERVER");

    private DdlKinds() {}

    /** The table that PostgreSQL's {@code SELECT ... INTO} makes; null for any other statement. */
    public static @Nullable Name selectedInto(Tokens tokens) {
        int first = 0;
        while (tokens.is(first, "(")) {
            first++;
        }
        TokenCursor words = new TokenCursor(tokens, first);
        if (!words.sees("SELECT", "WITH")
                || !tokens.syntax().has(Feature.SELECT_INTO_TABLE)
                || !words.skipPast("INTO")
                || tokens.isAny(words.at() - 2, "INSERT", "MERGE")) {
            return null;
        }
        while (words.takeAny("LOCAL", "GLOBAL", "TEMPORARY", "TEMP", "UNLOGGED", "TABLE")) {
            // These say what kind of table.
        }
        return words.name();
    }

    /** Moves on to the word for the kind of object that is created, altered or dropped. Empty if there is none. */
    public static String objectKind(TokenCursor words) {
        for (; !words.isDone(); words.skip()) {
            String word = words.tokens.text(words.at()).toUpperCase(Locale.ROOT);
            // A name after DEFINER = may be spelt like a kind of object.
            if ((SHARED_OBJECTS.contains(word) || OTHER_OBJECTS.contains(word))
                    && !words.tokens.isAny(words.at() - 1, "=", "@")) {
                return word;
            }
        }
        return "";
    }
}
