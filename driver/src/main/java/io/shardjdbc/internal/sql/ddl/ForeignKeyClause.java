package io.shardjdbc.internal.sql.ddl;

import io.shardjdbc.internal.dialect.schema.ForeignKey.KeyAction;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key as a statement declares it.
 *
 * @param indexName what MySQL is to call the index that it makes for the key
 * @param parentColumns empty for the parent's primary key
 * @param options what follows the actions, such as {@code DEFERRABLE}
 * @param needsDatabase the words, if any, that only the database itself can honour
 */
public record ForeignKeyClause(
        Span span,
        @Nullable String name,
        @Nullable String indexName,
        List<String> columns,
        Name parent,
        List<String> parentColumns,
        @Nullable KeyAction onDelete,
        @Nullable KeyAction onUpdate,
        List<String> options,
        @Nullable String needsDatabase,
        boolean ifNotExists) {

    private static final List<String> OPTIONS = List.of(
            "NOT DEFERRABLE",
            "DEFERRABLE",
            "INITIALLY IMMEDIATE",
            "INITIALLY DEFERRED",
            "NOT VALID",
            "NOCHECK",
            "CHECK");

    /** With its parent under the name that the catalog knows it by. */
    public ForeignKeyClause to(String filed) {
        Name table = new Name(parent.span(), parent.qualifier(), filed);
        return new ForeignKeyClause(
                span,
                name,
                indexName,
                columns,
                table,
                parentColumns,
                onDelete,
                onUpdate,
                options,
                needsDatabase,
                ifNotExists);
    }

    /** Whether a key that exists is the one that this clause asks for, and may have come from it. */
    public boolean declares(String keyName, String keyParent, List<String> keyColumns) {
        return name != null
                ? name.equalsIgnoreCase(keyName)
                : parent.name().equalsIgnoreCase(keyParent)
                        && columns.toString().equalsIgnoreCase(keyColumns.toString());
    }

    /** Whether the rows that are there already must meet it. */
    public boolean validates() {
        return !options.contains("NOT VALID") && !options.contains("NOCHECK");
    }

    /**
     * Reads from {@code REFERENCES} on; null if the text is no foreign key.
     *
     * @param from where the clause began
     */
    public static @Nullable ForeignKeyClause read(
            TokenCursor words,
            int from,
            @Nullable String name,
            @Nullable String indexName,
            List<String> columns,
            boolean ifNotExists) {
        Name parent = words.take("REFERENCES") ? words.name() : null;
        if (parent == null || columns.isEmpty()) {
            return null;
        }
        List<String> parentColumns = words.columns();
        KeyAction onDelete = null;
        KeyAction onUpdate = null;
        String needsDatabase = null;
        List<String> options = new ArrayList<>();
        int end = -1;
        while (end < words.at()) {
            end = words.at();
            if (words.take("MATCH", "FULL") && columns.size() > 1) {
                needsDatabase = "MATCH FULL";
            } else if (words.take("MATCH")) {
                words.skip();
            }
            onDelete = action(words, "DELETE", onDelete);
            onUpdate = action(words, "UPDATE", onUpdate);
            if (words.parenthesised() != null) {
                needsDatabase = "an action on some of its columns";
            }
            options.addAll(options(words));
            words.take("ENFORCED");
            needsDatabase = words.take("NOT", "ENFORCED") ? "NOT ENFORCED" : needsDatabase;
        }

        return new ForeignKeyClause(
                new Span(from, end),
                name,
                indexName,
                columns,
                parent,
                parentColumns,
                onDelete,
                onUpdate,
                options,
                needsDatabase,
                ifNotExists);
    }

    /** Reads the options that come next, in any order. */
    public static List<String> options(TokenCursor words) {
        List<String> options = new ArrayList<>();
        for (int end = -1; end < words.at(); ) {
            end = words.at();
            for (String option : OPTIONS) {
                // In a column's definition, CHECK ( starts the next constraint.
                if (!words.tokens.is(words.at() + 1, "(") && words.take(option.split(" ", -1))) {
                    options.add(option);
                }
            }
        }
        return options;
    }

    private static @Nullable KeyAction action(TokenCursor words, String event, @Nullable KeyAction otherwise) {
        KeyAction stated = Each.find(
                List.of(KeyAction.values()), action -> words.take(("ON " + event + " " + action.sql()).split(" ", -1)));
        return stated == null ? otherwise : stated;
    }
}
