package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.ddl.ForeignKeyClause;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the definitions of columns and constraints, for CREATE and ALTER alike. Foreign keys are taken out of the text:
 * who enforces one is known only once the table has its shape.
 */
final class TableElements {

    final List<ForeignKeyClause> foreignKeys = new ArrayList<>();

    /** The columns whose default is a sequence's next value. */
    final List<String> fromSequence = new ArrayList<>();

    /** Whether the identity column is {@code GENERATED ALWAYS}; null if the statement does not say. */
    @Nullable
    Boolean always;

    /** What {@code AUTO_INCREMENT = n} asks for. */
    @Nullable
    Long nextId;

    private final ShardText text;
    private final Tokens tokens;

    private final Layout layout;

    TableElements(ShardText text) {
        this.text = text;
        this.tokens = text.tokens;
        this.layout = text.context.layout();
    }

    /** Whether a table constraint or an index starts here, and not a column. */
    boolean isConstraint(int at) {
        return tokens.isAny(at, "CONSTRAINT", "PRIMARY", "UNIQUE", "CHECK", "FOREIGN")
                || (tokens.is(at, "EXCLUDE") && tokens.isAny(at + 1, "USING", "("))
                || (layout.has(Feature.INDEX_CLAUSES) && tokens.isAny(at, "KEY", "INDEX", "FULLTEXT", "SPATIAL"));
    }

    /** Returns false if the element has been taken out whole. */
    boolean read(Span element) throws SQLException {
        for (int at = element.from() + 1; at < element.to() && !text.table.isLocal(); at++) {
            if (tokens.isName(at) && layout.ddl().identifiesTable(tokens.name(at))) {
                throw Errors.refused("%s would differ between the parts of %s. Leave it out of the definition."
                        .formatted(tokens.name(at), text.table.name()));
            }
        }
        text.unqualifyColumns(element);
        TokenCursor words = new TokenCursor(tokens, element);
        if (isConstraint(element.from())) {
            return constraint(words);
        }
        Name column = words.name();
        if (column != null) {
            column(column.name(), words);
        }
        return true;
    }

    private boolean constraint(TokenCursor words) throws SQLException {
        int from = words.at();
        boolean named = words.take("CONSTRAINT");
        boolean ifNotExists = words.take("IF", "NOT", "EXISTS");
        Name name = named && !words.sees("PRIMARY", "UNIQUE", "CHECK", "FOREIGN") ? words.name() : null;
        if (words.take("FOREIGN", "KEY")) {
            ifNotExists |= words.take("IF", "NOT", "EXISTS");
            Name index = words.name();
            String indexName = index == null ? null : index.name();
            String keyName = name != null ? name.name() : layout.has(Feature.KEY_NAMED_AFTER_INDEX) ? indexName : null;
            ForeignKeyClause key = ForeignKeyClause.read(words, from, keyName, indexName, words.columns(), ifNotExists);
            return !(words.isDone() && takeOut(key));
        }
        if (name != null) {
            text.newNameAt(name, words.sees("CHECK") ? PartKind.CHECK : PartKind.KEY);
        } else if (layout.has(Feature.INDEX_CLAUSES) && layout.ddl().sharesNames(PartKind.INDEX)) {
            boolean unique = words.take("UNIQUE");
            Name index = words.takeAny("KEY", "INDEX") ? words.name() : null;
            if (index != null) {
                text.newNameAt(index, unique ? PartKind.KEY : PartKind.INDEX);
            }
        }
        return true;
    }

    /** Reads what follows a column's name. */
    void column(String column, TokenCursor words) throws SQLException {
        while (!words.isDone()) {
            int from = words.at();
            Name name = words.take("CONSTRAINT") && !words.sees("CHECK") ? words.name() : null;
            if (words.sees("REFERENCES")
                    && layout.ddl().readsShortReferences(layout.syntax().version())) {
                String keyName = name == null ? null : name.name();
                ForeignKeyClause key = ForeignKeyClause.read(words, from, keyName, null, List.of(column), false);
                if (key != null && takeOut(key)) {
                    text.replace(key.span(), "");
                }
            } else if (name != null) {
                text.newNameAt(name, words.sees("PRIMARY", "UNIQUE") ? PartKind.KEY : PartKind.CHECK);
            } else if (words.take("GENERATED")) {
                identity(words);
            } else if (words.take("DEFAULT")) {
                sequenceDefault(column, words);
            } else {
                words.skip();
            }
        }
    }

    /** Follows {@code GENERATED}. The driver supplies ids, so the physical column has to accept them. */
    void identity(TokenCursor words) {
        int word = words.at();
        boolean expression = tokens.are(word, "ALWAYS", "AS") && !tokens.is(word + 2, "IDENTITY");
        if (!expression && !text.table.isLocal()) {
            always = words.take("ALWAYS");
            if (always) {
                text.replace(Span.of(word), "BY DEFAULT");
            }
        }
    }

    /** Follows {@code DEFAULT}. The sequence is on the default node, where only the model shard can name it. */
    private void sequenceDefault(String column, TokenCursor words) {
        int from = words.at();
        if (words.take("NEXT", "VALUE", "FOR")) {
            words.name();
        } else if (words.take("NEXTVAL")) {
            words.parenthesised();
        }
        Span call = new Span(from, words.at());
        if (!call.isEmpty()) {
            fromSequence.add(column);
            text.fill(call, (databases, shard) -> text.table.drawsIds(shard) ? tokens.text(call) : "NULL");
        }
    }

    private boolean takeOut(@Nullable ForeignKeyClause key) throws SQLException {
        if (key == null) {
            return false;
        }
        Name parent = key.parent();
        // A table that is being made is already there for its own keys to find.
        if (text.table.name().equals(text.context.namespace().madeElsewhere(parent.qualifier(), parent.name()))) {
            return foreignKeys.add(key.to(text.table.name()));
        }
        if (text.context.isLogical(parent)) {
            return foreignKeys.add(key.to(text.context.filed(parent)));
        }
        if (text.table.isLocal()) {
            return false;
        }
        throw Errors.refused(
                "A foreign key of %s cannot refer to %s, which is outside the logical database. Move that table into it, or on PostgreSQL list it."
                        .formatted(text.table.name(), tokens.text(key.parent().span())));
    }

    /** Reads MySQL's table options. */
    void options(Span options) {
        TokenCursor words = new TokenCursor(tokens, options);
        while (words.skipPast("AUTO_INCREMENT")) {
            words.take("=");
            if (tokens.is(words.at(), TokenKind.NUMBER)
                    && tokens.text(words.at()).matches("\\d+")) {
                nextId = new BigInteger(tokens.text(words.at()))
                        .min(BigInteger.valueOf(Long.MAX_VALUE))
                        .longValue();
            }
        }
    }
}
