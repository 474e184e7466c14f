package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.schema.Alteration.Reach;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads statements about a table's indexes, comments and sequence. Each method is given the words after the kind of
 * object, and returns null for a statement that is the default node's business alone.
 */
record PartStatements(DdlContext context) {

    @Nullable
    Command createIndex(TokenCursor words) throws SQLException {
        Tokens tokens = context.tokens();
        boolean unique =
                tokens.find(new Span(0, words.at()), "UNIQUE") >= 0 || tokens.is(1, "OR") || tokens.is(1, "PRIMARY");
        int concurrently = words.at();
        boolean outsideTransaction = words.take("CONCURRENTLY");
        boolean ifNotExists = words.take("IF", "NOT", "EXISTS");
        Name index = words.sees("ON") ? null : words.name();
        Name name = words.skipPast("ON") && (words.take("ONLY") || !words.isDone()) ? words.name() : null;
        TableLayout table = context.existing(name);
        if (name == null || table == null) {
            return null;
        }
        if (index != null
                && ifNotExists
                && context.layout().ddl().sharesNames(PartKind.INDEX)
                && (table.schema() == null
                                ? ownerOf(index, PartKind.INDEX)
                                : ownerOf(table.beside(index.name()), PartKind.INDEX))
                        != null) {
            return new AlterTable(new Alteration(new ShardText(context, table, null), new Span(0, 0)));
        }
        ShardText text = new ShardText(context, table, name);
        text.unqualifyColumns(words.rest());
        if (index != null) {
            text.newNameAt(index, PartKind.INDEX);
        } else if (!outsideTransaction) {
            text.inventsNames();
        }
        return indexChange(Alteration.whole(text, Reach.ALL, unique), concurrently);
    }

    /** @param token where CONCURRENTLY would be */
    private Command indexChange(Alteration alteration, int token) {
        if (context.tokens().is(token, "CONCURRENTLY")) {
            alteration.outsideTransaction = true;
            // The draft is empty, and waiting there for every open transaction would gain nothing.
            alteration.text.fill(
                    Span.of(token),
                    (databases, shard) -> shard.bareName().startsWith(MadeUpNames.DRAFT) ? "" : "CONCURRENTLY");
        }
        return new AlterTable(alteration);
    }

    @Nullable
    Command dropIndex(TokenCursor words) throws SQLException {
        int concurrently = words.at();
        boolean outsideTransaction = words.take("CONCURRENTLY");
        words.take("IF", "EXISTS");
        List<Name> indexes = words.names();
        if (indexes.size() > 1) {
            // The default node has the error for several at once with CONCURRENTLY.
            return outsideTransaction ? null : dropEach(indexes, words.rest());
        }
        if (indexes.isEmpty()) {
            return null;
        }
        Name index = indexes.get(0);
        Name name = words.take("ON") ? words.name() : null;
        TableLayout table = name != null ? context.existing(name) : managedOwnerOf(index, PartKind.INDEX);
        if (table == null) {
            return null;
        }
        ShardText text = new ShardText(context, table, name);
        text.existingNameAt(index, AlterClauses.INDEXES, context.layout().ddl().sharesNames(PartKind.INDEX));
        Alteration alteration = Alteration.whole(text, Reach.ALL, true);
        alteration.cascades = words.sees("CASCADE");
        return indexChange(alteration, concurrently);
    }

    private Command dropEach(List<Name> indexes, Span tail) throws SQLException {
        Tokens tokens = context.tokens();
        String head = tokens.text(new Span(0, indexes.get(0).span().from()));
        List<Command> commands = new ArrayList<>();
        for (Name index : indexes) {
            Tokens one = Tokens.of(head + " " + tokens.text(index.span()) + " " + tokens.text(tail), tokens.syntax());
            commands.add(CommandReader.read(new DdlContext(
                    one, context.catalog(), context.databases(), context.records(), context.namespace())));
        }
        return new Command.Several(commands);
    }

    /** Also {@code REINDEX INDEX} and {@code COMMENT ON INDEX}. */
    @Nullable
    Command aboutIndex(TokenCursor words) throws SQLException {
        int concurrently = words.at();
        words.take("CONCURRENTLY");
        words.take("IF", "EXISTS");
        Name index = words.name();
        TableLayout table = index == null ? null : managedOwnerOf(index, PartKind.INDEX);
        if (index == null || table == null) {
            return null;
        }
        ShardText text = new ShardText(context, table, null);
        text.existingNameAt(index, AlterClauses.INDEXES, true);
        Name newName = words.take("RENAME", "TO") ? words.name() : null;
        if (newName != null) {
            text.newNameAt(newName, PartKind.INDEX);
        }
        return indexChange(Alteration.whole(text, Reach.ALL, newName != null), concurrently);
    }

    /** @param words after {@code COMMENT ON} */
    @Nullable
    Command comment(TokenCursor words) throws SQLException {
        if (words.take("INDEX")) {
            return aboutIndex(words);
        }
        boolean column = words.take("COLUMN");
        boolean constraint = words.sees("CONSTRAINT");
        Name part = !column && words.takeAny("CONSTRAINT", "TRIGGER", "POLICY") ? words.name() : null;
        Name name = column || words.takeAny("TABLE", "ON") ? words.name() : null;
        name = column && name != null && !name.qualifier().isEmpty() ? name.parent() : name;
        TableLayout table = context.existing(name);
        if (table == null) {
            return null;
        }
        ShardText text = new ShardText(context, table, name);
        Reach reach = Reach.ALL;
        if (part != null && constraint) {
            text.existingNameAt(part, AlterClauses.OBJECTS, false);
            for (ForeignKey key : context.records().foreignKeysOf(table.name())) {
                if (key.name().equals(part.name())) {
                    reach = key.real() ? Reach.WITH_ROWS : Reach.NONE;
                }
            }
        }
        return new AlterTable(Alteration.whole(text, reach, false));
    }

    /** A sequence is on the default node, so the model shard is the one to own it. */
    @Nullable
    Command sequence(TokenCursor words) throws SQLException {
        words.take("IF", "NOT", "EXISTS");
        context.requireFree(words.name(), "sequence");
        Name column = words.skipPast("OWNED", "BY") ? words.name() : null;
        Name name = column == null || column.qualifier().isEmpty() ? null : column.parent();
        TableLayout table = context.existing(name);
        if (table == null) {
            return null;
        }
        return new AlterTable(Alteration.whole(new ShardText(context, table, name), Reach.MODEL, false));
    }

    /** {@code CLUSTER table USING index}; otherwise the statement only lists a table. */
    @Nullable
    Command cluster(TokenCursor words) throws SQLException {
        Name name = words.name();
        TableLayout table = context.existing(name);
        if (table == null) {
            return null;
        }
        ShardText text = new ShardText(context, table, name);
        Name index = words.take("USING") ? words.name() : null;
        if (index != null) {
            text.existingNameAt(index, AlterClauses.INDEXES, false);
        }
        return new AlterTable(Alteration.whole(text, Reach.ALL, false));
    }

    @Nullable
    TableLayout managedOwnerOf(Name part, PartKind kind) throws SQLException {
        String physical = ownerOf(part, kind);
        TableLayout configured = physical == null ? null : context.layout().ownerOf(physical);
        TableLayout table = configured != null || physical == null ? configured : context.known(physical);
        return table != null && context.exists(table) ? table : null;
    }

    /** The physical table on the default node that has the part. */
    private @Nullable String ownerOf(Name part, PartKind kind) throws SQLException {
        boolean elsewhere = context.namespace().filedElsewhere(part.qualifier(), part.name()) != null;
        return elsewhere || context.isLogical(part) ? ownerOf(context.filed(part), kind) : null;
    }

    private @Nullable String ownerOf(String filed, PartKind kind) throws SQLException {
        Layout layout = context.layout();
        OtherSchemas others = layout.otherSchemas();
        List<String> names = new ArrayList<>(List.of(filed));
        // An adopted model shard has the names of a shard.
        layout.tables()
                .forEach(table -> names.add(others.beside(
                        filed,
                        MadeUpNames.onShard(
                                others.bare(filed), table.name(), table.model().name()))));
        return context.databases()
                .inspect(layout.defaultNode(), inspector -> Optional.ofNullable(inspector.ownerOf(kind, names)))
                .orElse(null);
    }
}
