package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.Deferral;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.schema.Alteration.AlterClause;
import io.shardjdbc.internal.schema.Alteration.Reach;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.ddl.ForeignKeyClause;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the clauses of {@code ALTER TABLE}. One that it does not know goes to every physical table as written. */
final class AlterClauses {
    static final Set<PartKind> OBJECTS = EnumSet.of(PartKind.KEY, PartKind.CHECK, PartKind.FOREIGN_KEY, PartKind.INDEX);
    static final Set<PartKind> INDEXES = EnumSet.of(PartKind.KEY, PartKind.INDEX);
    static final Set<PartKind> TRIGGERS = EnumSet.of(PartKind.TRIGGER);

    private static final String[] IDENTITY_OPTIONS = {
        "GENERATED", "INCREMENT", "START", "MINVALUE", "MAXVALUE", "CACHE", "CYCLE", "NO"
    };

    private final Alteration alteration;
    private final ShardText text;
    private final Tokens tokens;
    private final Layout layout;

    AlterClauses(Alteration alteration) {
        this.alteration = alteration;
        this.text = alteration.text;
        this.tokens = text.tokens;
        this.layout = text.context.layout();
    }

    void read(Span clauses) throws SQLException {
        // What a process may cache, check or read through a view depends on it.
        alteration.affectsWrites |= tokens.hasOutsideBrackets("ROW", "LEVEL", "SECURITY");
        boolean oneClause = layout.has(Feature.ONE_CLAUSE_PER_ALTER);
        for (Span span : oneClause ? List.of(clauses) : tokens.split(clauses, ",")) {
            AlterClause clause = clause(span, new TokenCursor(tokens, span));
            if (clause != null) {
                alteration.clauses.add(clause);
            }
        }
    }

    /** Null for a clause that the driver carries out by itself. */
    private @Nullable AlterClause clause(Span span, TokenCursor words) throws SQLException {
        if (tokens.isAny(span.from() + 1, "PARTITION", "TABLESPACE") && words.takeAny("DROP", "TRUNCATE", "DISCARD")) {
            alteration.removesRows = true;
            return new AlterClause(span, Reach.ALL, false);
        }
        refuseMovingRows(span);
        if (words.take("ADD")) {
            return add(span, words);
        } else if (words.take("DROP")) {
            return drop(span, words);
        } else if (words.take("RENAME")) {
            return rename(span, words);
        } else if (words.takeAny("MODIFY", "CHANGE")) {
            return modify(span, words);
        } else if (words.take("ALTER", "CONSTRAINT") || words.take("VALIDATE", "CONSTRAINT")) {
            return aboutConstraint(span, words);
        } else if (layout.has(Feature.EXTRA_ALTER_CLAUSES) && words.take("ALTER", "CHECK")) {
            existing(words, OBJECTS);
        } else if (words.take("ALTER")) {
            return alterColumn(span, words);
        } else if (words.take("CLUSTER", "ON") || words.take("REPLICA", "IDENTITY", "USING", "INDEX")) {
            existing(words, INDEXES);
        }
        alteration.changesOwner |= words.sees("OWNER");
        if (words.take("SET", "UNLOGGED")
                && text.context.records().foreignKeys().stream()
                        .anyMatch(key -> !key.real()
                                && key.parent().equals(text.table.name())
                                && !key.child().equals(key.parent()))) {
            throw Errors.refused("A crash would empty an unlogged " + text.table.name()
                    + ", and leave the rows that refer to it. Drop their foreign keys first.");
        }
        alteration.elements.options(span);
        if (words.sees("ORDER")) {
            text.unqualifyColumns(new Span(span.from(), tokens.size()));
        }
        return new AlterClause(span, Reach.ALL, tokens.find(span, "CONVERT", "TO") >= 0);
    }

    private void refuseMovingRows(Span span) throws SQLException {
        int at = span.from();
        boolean moves = tokens.isAny(at, "EXCHANGE", "IMPORT", "ATTACH", "DETACH", "INHERIT", "OF")
                || tokens.are(at, "SET", "SCHEMA")
                || (tokens.is(at, "CONVERT") && tokens.isAny(at + 1, "PARTITION", "TABLE"))
                || tokens.are(at, "ADD", "SYSTEM", "VERSIONING");
        if (moves && (!text.table.isLocal() || tokens.is(at, "SET"))) {
            throw Errors.refused(
                    "%s would put rows of %s where the driver does not look for them. Copy the rows with INSERT ... SELECT."
                            .formatted(tokens.text(span), text.table.name()));
        }
    }

    private @Nullable AlterClause add(Span span, TokenCursor words) throws SQLException {
        if (words.sees("PARTITION") && layout.has(Feature.EXTRA_ALTER_CLAUSES)) {
            return new AlterClause(span, Reach.ALL, false);
        }
        text.inventsNames();
        if (alteration.elements.isConstraint(words.at())) {
            Span constraint = words.rest();
            if (words.skipPast("USING", "INDEX") && !words.sees("TABLESPACE")) {
                existing(words, INDEXES);
            }
            boolean unique = has(constraint, "UNIQUE") || has(constraint, "PRIMARY") || has(constraint, "EXCLUDE");
            // An index may be what lets another clause drop a key that an id column or a foreign key needs.
            boolean index = tokens.isAny(constraint.from(), "INDEX", "KEY") && tokens.hasOutsideBrackets(",");
            return alteration.elements.read(constraint) ? new AlterClause(span, Reach.ALL, unique || index) : null;
        }
        words.take("COLUMN");
        words.take("IF", "NOT", "EXISTS");
        Span several = words.parenthesised();
        for (Span element : tokens.split(several != null ? several : words.rest(), ",")) {
            if (!alteration.elements.read(element)) {
                throw Errors.refused("Add the foreign key of " + text.table.name() + " in an ADD clause of its own.");
            }
            int value = tokens.find(element, "DEFAULT") + 1;
            if (value > 0 && tokens.isName(element.from()) && !isConstant(value)) {
                alteration.computedColumns.add(tokens.name(element.from()));
            }
        }
        return new AlterClause(span, Reach.ALL, true);
    }

    private boolean isConstant(int token) {
        boolean literal = tokens.isAny(token, "NULL", "TRUE", "FALSE")
                || tokens.is(token, TokenKind.NUMBER)
                || (tokens.isPlainString(token) && !tokens.string(token).equalsIgnoreCase("now"));
        return literal && !tokens.isAny(token + 1, "+", "-", "*", "/", "||");
    }

    private @Nullable AlterClause drop(Span span, TokenCursor words) {
        alteration.cascades |= tokens.is(span.last(), "CASCADE");
        if (words.take("CONSTRAINT", "PRIMARY", "KEY")) {
            return new AlterClause(span, Reach.ALL, true);
        }
        if (words.take("FOREIGN", "KEY") || words.takeAny("CONSTRAINT", "CHECK")) {
            words.take("IF", "EXISTS");
            ForeignKey key = foreignKey(existing(words, OBJECTS));
            if (key != null) {
                alteration.droppedKeys.add(key);
                return null;
            }
            return new AlterClause(span, Reach.ALL, !tokens.is(span.from() + 1, "FOREIGN"));
        }
        if (layout.has(Feature.INDEX_CLAUSES) && words.takeAny("INDEX", "KEY")) {
            words.take("IF", "EXISTS");
            existing(words, INDEXES);
        } else if (!words.take("PRIMARY", "KEY")) {
            skipToColumn(words);
            alteration.droppedColumns.addAll(words.columns());
            words.names().forEach(column -> alteration.droppedColumns.add(column.name()));
        }
        return new AlterClause(span, Reach.ALL, true);
    }

    private @Nullable AlterClause rename(Span span, TokenCursor words) throws SQLException {
        boolean constraint = words.take("CONSTRAINT");
        if (constraint || (layout.has(Feature.EXTRA_ALTER_CLAUSES) && words.takeAny("INDEX", "KEY"))) {
            words.take("IF", "EXISTS");
            Name old = existing(words, constraint ? OBJECTS : INDEXES);
            Name name = words.take("TO") ? words.name() : null;
            ForeignKey key = constraint ? foreignKey(old) : null;
            if (name != null) {
                text.newNameAt(name, key != null ? PartKind.FOREIGN_KEY : constraint ? PartKind.KEY : PartKind.INDEX);
            }
            if (name == null || key == null) {
                return new AlterClause(span, Reach.ALL, true);
            }
            alteration.renamedKeys.put(key, name.name());
            return key.real() ? new AlterClause(span, Reach.WITH_ROWS, false) : null;
        }
        skipToColumn(words);
        Name old = words.sees("TO", "AS") ? null : words.name();
        Name name = words.take("TO") ? words.name() : null;
        if (old == null || name == null) {
            throw Errors.refused("Rename the table " + text.table.name() + " in a statement of its own.");
        }
        alteration.renamedColumns.put(old.name(), name.name());
        return new AlterClause(span, Reach.ALL, true);
    }

    private AlterClause modify(Span span, TokenCursor words) throws SQLException {
        skipToColumn(words);
        Name old = words.name();
        Name name = tokens.is(span.from(), "CHANGE") ? words.name() : old;
        if (old != null && name != null) {
            if (!name.name().equals(old.name())) {
                alteration.renamedColumns.put(old.name(), name.name());
            }
            alteration.elements.column(name.name(), words);
        }
        return new AlterClause(span, Reach.ALL, true);
    }

    private @Nullable AlterClause aboutConstraint(Span span, TokenCursor words) throws SQLException {
        ForeignKey key = foreignKey(existing(words, OBJECTS));
        if (key != null && tokens.is(span.from(), "ALTER")) {
            alteration.deferredKeys.put(key, Deferral.of(ForeignKeyClause.options(words)));
            alteration.affectsWrites = true;
        }
        if (key == null || key.real()) {
            return new AlterClause(span, key == null ? Reach.ALL : Reach.WITH_ROWS, false);
        }
        if (!words.isDone()) {
            throw Errors.refused("The driver enforces %s itself. To change the key, drop it and add it again."
                    .formatted(key.name()));
        }
        if (tokens.is(span.from(), "VALIDATE")) {
            alteration.validatedKeys.add(key);
        }
        return null;
    }

    private AlterClause alterColumn(Span span, TokenCursor words) throws SQLException {
        if (layout.has(Feature.EXTRA_ALTER_CLAUSES) && words.takeAny("INDEX", "KEY")) {
            return new AlterClause(span, Reach.ALL, false);
        }
        skipToColumn(words);
        Name column = words.name();
        Span action = words.rest();
        if (column == null) {
            return new AlterClause(span, Reach.ALL, true);
        }
        if (words.take("RENAME", "TO")) {
            Name name = words.name();
            alteration.renamedColumns.put(column.name(), name == null ? column.name() : name.name());
            return new AlterClause(span, Reach.ALL, true);
        }
        if (isAboutIdentity(action)) {
            text.inventsNames();
            if (words.skipPast("GENERATED")) {
                alteration.elements.identity(words);
            } else if (words.sees("DROP")) {
                alteration.elements.always = false;
            }
            alteration.identityClause = action;
            alteration.affectsWrites = true;
            return new AlterClause(span, Reach.MODEL, false);
        }
        if (has(action, "USING") || tokens.are(action.from(), "SET", "EXPRESSION")) {
            alteration.recomputedColumns.add(column.name());
            alteration.computedColumns.add(column.name());
        }
        text.unqualifyColumns(action);
        alteration.elements.column(column.name(), words);
        return new AlterClause(span, Reach.ALL, true);
    }

    private boolean isAboutIdentity(Span action) {
        int at = action.from();
        return tokens.is(at, "RESTART")
                || tokens.are(at, "ADD", "GENERATED")
                || tokens.are(at, "DROP", "IDENTITY")
                || (tokens.is(at, "SET") && tokens.isAny(at + 1, IDENTITY_OPTIONS));
    }

    private static void skipToColumn(TokenCursor words) {
        words.take("COLUMN");
        words.take("IF", "EXISTS");
    }

    private @Nullable Name existing(TokenCursor words, Set<PartKind> kinds) {
        Name name = words.name();
        if (name != null) {
            text.existingNameAt(name, kinds, false);
        }
        return name;
    }

    private @Nullable ForeignKey foreignKey(@Nullable Name name) {
        return text.context.records().foreignKeys().stream()
                .filter(key -> name != null && layout.syntax().sameColumn(key.name(), name.name()))
                .filter(key -> layout.syntax().sameTable(key.child(), text.table.name()))
                .findFirst()
                .orElse(null);
    }

    private boolean has(Span span, String word) {
        return tokens.find(span, word) >= 0;
    }
}
