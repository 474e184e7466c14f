package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Blocks;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Shorthands;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import io.shardjdbc.internal.sql.ddl.DdlKinds;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes each listed table of another schema as the driver files it: {@code sales.invoice} becomes
 * {@code public."sales.invoice" AS invoice}. To all that comes after, that is a listed table like any other. A text in
 * which this cannot be done is refused, since nothing else would keep it from the default node.
 */
public record FiledNames(Tokens tokens, Namespace namespace) {
    /** False for a text whose parts come here one by one, and for DDL, whose readers resolve names by themselves. */
    public static boolean applies(Tokens tokens) {
        return switch (tokens.parsed().kind()) {
            case QUERY, WRITE, DYNAMIC, OPAQUE -> true;
            case DDL -> tokens.parameterCount() > 0;
            case SESSION, SHOW, EXPLAIN, EXPLAIN_ROUTE, SCRIPT -> false;
        };
    }

    /** The same object if it names no such table. */
    public static Tokens in(Tokens written, Namespace namespace) throws SQLException {
        if (written.parsed().names().noneMatch(namespace.layout()::isUsedElsewhere)) {
            return written;
        }
        Edits edits = new FiledNames(Shorthands.expand(written), namespace).edits();
        return edits.isEmpty() ? written : edits.result();
    }

    private Edits edits() throws SQLException {
        Name made = DdlKinds.selectedInto(tokens);
        String target = made == null ? null : namespace.madeElsewhere(made.qualifier(), made.name());
        if (target != null && namespace.layout().configured(target) != null) {
            throw Errors.refused("SELECT INTO cannot make " + target + ". Use CREATE TABLE ... AS.");
        }
        Edits edits = new Edits(tokens);
        try {
            if (tokens.parsed().mayHaveOutline()) {
                fileTables(edits);
            } else {
                refuseIfItNamesTable();
            }
        } catch (UnreadableException e) {
            refuseIfItNamesTable();
        }
        return edits;
    }

    private void refuseIfItNamesTable() throws SQLException {
        for (Span path : tokens.parsed().possibleTables().toList()) {
            TableLayout table =
                    namespace.listedElsewhere(Expressions.qualifier(tokens, path), tokens.name(path.last()));
            if (table != null) {
                throw Errors.refused(("The driver cannot tell how this statement uses %s. Write it as a plain SELECT,"
                                + " INSERT, UPDATE or DELETE, with no write in a WITH clause.")
                        .formatted(table.name()));
            }
        }
    }

    private void fileTables(Edits edits) throws SQLException, UnreadableException {
        Layout layout = namespace.layout();
        List<From.Named> mentions = tokens.parsed().tables().stream().distinct().toList();
        for (From.Named mention : mentions) {
            TableLayout table = listed(mention);
            if (table == null) {
                continue;
            }
            String filed = layout.defaultNode().qualify(tokens.syntax().quote(table.name()));
            edits.replace(mention.nameSpan(), " " + filed);
            if (mention.alias() == null) {
                edits.insertAfter(
                        mention.aliasAt() - 1, " AS " + tokens.syntax().quote(mention.name()));
                requireNoNamesake(mention, mentions);
                dropSchemaOfColumns(table, edits);
            }
        }
    }

    private @Nullable TableLayout listed(From.Named mention) throws SQLException {
        return namespace.listedElsewhere(mention.qualifier(), mention.name());
    }

    /** The alias has no schema to tell it from another table that goes by the same name. */
    private void requireNoNamesake(From.Named own, List<From.Named> mentions) throws SQLException, UnreadableException {
        List<From.Named> alike =
                Each.filter(mentions, other -> other.visibleName().equals(own.name()));
        List<From.Named> namesakes =
                Each.filter(alike, other -> other.alias() != null || !Objects.equals(listed(other), listed(own)));
        boolean clashes = false;
        for (Blocks.BlockTables block : tokens.parsed().blocks()) {
            clashes |= block.tables().contains(own)
                    && namesakes.stream()
                            .anyMatch(other ->
                                    other.alias() == null && block.tables().contains(other));
        }
        boolean mayBeAlias = tokens.all()
                .anyMatch(at -> isName(at, own.name())
                        && !tokens.is(at - 1, ".")
                        && !tokens.is(at + 1, ".")
                        && !tokens.is(at - 1, "OF")
                        && alike.stream().noneMatch(table -> table.nameSpan().last() == at));
        boolean mayStray =
                (mayBeAlias || !namesakes.isEmpty()) && tokens.all().anyMatch(at -> qualifiesColumn(at, own.name()));
        if (clashes || mayStray) {
            throw Errors.refused(
                    "The statement may have two tables named %s, which only their schemas tell apart. Give each an alias."
                            .formatted(own.name()));
        }
    }

    private void dropSchemaOfColumns(TableLayout table, Edits edits) throws SQLException {
        for (int at = 0; at < tokens.size(); at++) {
            if (qualifiesColumn(at, table.bareName())) {
                Span path = Expressions.pathEndingAt(tokens, at);
                if (table.equals(namespace.listedElsewhere(Expressions.qualifier(tokens, path), table.bareName()))) {
                    edits.replace(new Span(path.from(), at), " ");
                }
            }
        }
    }

    /** Whether the token is the middle of {@code schema.table.column}. */
    private boolean qualifiesColumn(int token, String table) {
        return isName(token, table) && tokens.is(token - 1, ".") && tokens.is(token + 1, ".");
    }

    private boolean isName(int token, String name) {
        return tokens.isName(token) && tokens.name(token).equals(name);
    }
}
