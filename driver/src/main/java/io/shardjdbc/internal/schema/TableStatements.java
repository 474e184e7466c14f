package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.SchemaError;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.schema.RenameTables.Pair;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.ddl.TableQuery;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads statements about whole tables. Each method returns null for one that is the default node's business alone. */
record TableStatements(DdlContext context) {

    /** @param words after {@code TABLE} */
    @Nullable
    Command create(TokenCursor words) throws SQLException {
        words.take("IF", "NOT", "EXISTS");
        Name name = words.name();
        if (name == null) {
            return null;
        }
        boolean temporary = context.makesTemporary(name);
        if (temporary) {
            context.requireFree(name, "table");
        }
        boolean inLogicalSchema = context.namespace().createsInLogicalSchema(name.qualifier());
        TableLayout table = context.knownAsNew(name);
        if (!TableQuery.givesNoRows(context.tokens())) {
            requireQueryOnOneNode(name, words.at());
        }
        if (table != null && !temporary) {
            context.exists(table);
            return new CreateTable(context, name, table);
        }
        if (!namesKnownParent(words.rest())) {
            return likeManaged(words.rest());
        }
        if (temporary || !inLogicalSchema) {
            throw cannotRefer(name);
        }
        return new CreateTable(context, name, context.layout().of(name.name()));
    }

    @Nullable
    Command selectInto(Name name) throws SQLException {
        if (context.makesTemporary(name)) {
            context.requireFree(name, "table");
        }
        TableLayout table = context.knownAsNew(name);
        if (table != null && !table.isLocal()) {
            throw CreateTable.notFromQuery(table);
        }
        requireQueryOnOneNode(name, 0);
        return null;
    }

    private void requireQueryOnOneNode(Name name, int from) throws SQLException {
        Tokens tokens = context.tokens();
        for (int i = from; i < tokens.size(); i++) {
            if (tokens.isAny(i, "SELECT", "VALUES")
                    || tokens.are(i, "(", "TABLE")
                    || tokens.are(i, "AS", "TABLE")
                    || tokens.is(i, "INHERITS")) {
                String query = (tokens.is(i, "INHERITS") ? "FROM " : "") + tokens.text(new Span(i + 1, tokens.size()));
                String obstacle = new StoredCode(query, tokens.syntax()).obstacle(context.catalog());
                if (obstacle != null) {
                    String refusal = tokens.is(i, "INHERITS")
                            ? "Cannot create %s as an heir: %s. Copy the columns with LIKE."
                            : "Cannot create %s from this query: %s. Create the table, then use INSERT ... SELECT.";
                    throw Errors.refused(refusal.formatted(name.name(), obstacle));
                }
                return;
            }
        }
    }

    private SQLException cannotRefer(Name child) {
        return Errors.refused(context.tokens().text(child.span())
                + " is temporary or outside the logical database, so it cannot have a foreign key to a table that"
                + " the driver manages. Leave the key out.");
    }

    private boolean namesKnownParent(Span span) throws SQLException {
        for (int i = span.from(); i < span.to(); i++) {
            if (context.tokens().is(i, "REFERENCES")
                    && context.known(new TokenCursor(context.tokens(), i + 1).name()) != null) {
                return true;
            }
        }
        return false;
    }

    /** An unlisted table that takes its shape from a managed one. */
    private @Nullable Command likeManaged(Span span) throws SQLException {
        Tokens tokens = context.tokens();
        Edits edits = new Edits(tokens);
        for (int i = span.from(); i < span.to(); i++) {
            Name source = tokens.is(i, "LIKE") && (i == span.from() || tokens.isAny(i - 1, "(", ","))
                    ? new TokenCursor(tokens, i + 1).name()
                    : null;
            TableLayout table = context.existing(source);
            if (source != null && table != null) {
                edits.replace(source.span(), table.model().qualifiedName());
            }
        }
        return edits.isEmpty() ? null : new Command.OnDefaultNode(edits.apply());
    }

    /** @param words after {@code TABLE} */
    @Nullable
    Command alter(TokenCursor words) throws SQLException {
        Tokens tokens = context.tokens();
        Layout layout = context.layout();
        boolean ifExists = words.take("IF", "EXISTS");
        words.take("ONLY");
        Name name = words.name();
        if (name == null) {
            return null;
        }
        words.takeAny("*", "NOWAIT");
        if (words.take("WAIT")) {
            words.skip();
        }
        Name newName = newName(new TokenCursor(tokens, words.rest()));
        if (newName != null
                && layout.has(Feature.RENAME_TO_OWN_NAME)
                && context.existing(name) != null
                && context.isLogical(newName)
                && layout.syntax().sameTable(name.name(), newName.name())) {
            // MySQL takes a table's own name for no change.
            return new Command.Several(List.of());
        }
        if (newName != null) {
            return ifExists && context.known(name) != null && context.existing(name) == null
                    ? null
                    : rename(List.of(name, newName));
        }
        TableLayout table = context.known(name);
        if (table == null && namesKnownParent(words.rest())) {
            if (!context.isLogical(name)) {
                throw cannotRefer(name);
            }
            table = layout.of(name.name());
        }
        if (table == null || !context.exists(table) || switchesKeysAlone(table, words.rest())) {
            return null;
        }
        if (words.isDone()) {
            return new Command.OnDefaultNode(new Edits(tokens)
                    .replace(name.span(), table.model().qualifiedName())
                    .apply());
        }
        ShardText text = new ShardText(context, table, name);
        Alteration alteration = new Alteration(text, new Span(0, words.at()));
        if (tokens.find(new Span(0, name.span().from()), "IGNORE") >= 0 && !table.isLocal()) {
            throw Errors.refused("ALTER IGNORE would discard rows of " + table.name()
                    + " shard by shard. Remove the duplicates with DELETE, then use ALTER.");
        }
        new AlterClauses(alteration).read(words.rest());
        return new AlterTable(alteration);
    }

    /** A dump sends DISABLE KEYS under LOCK TABLES, which for such a table only the session's own connection holds. */
    private boolean switchesKeysAlone(TableLayout table, Span clauses) {
        return clauses.size() == 2
                && context.tokens().is(clauses.last(), "KEYS")
                && !context.catalog().isManaged(table.name());
    }

    /** The new name, if renaming the table is all that the clauses do. */
    private @Nullable Name newName(TokenCursor words) {
        boolean renames =
                words.take("RENAME") && (words.takeAny("TO", "AS") || context.has(Feature.EXTRA_ALTER_CLAUSES));
        Name name = renames ? words.name() : null;
        return words.isDone() ? name : null;
    }

    /** @param words after {@code RENAME TABLE} */
    @Nullable
    Command rename(TokenCursor words) throws SQLException {
        List<Name> names = new ArrayList<>();
        boolean ifExists = words.take("IF", "EXISTS");

        do {
            Name from = words.name();
            Name to = words.take("TO") ? words.name() : null;
            if (from == null || to == null) {
                return null;
            }
            boolean absent = ifExists
                    && context.isLogical(from)
                    && !context.exists(context.layout().of(from.name()))
                    && names.stream().noneMatch(earlier -> earlier.name().equals(from.name()));
            names.addAll(absent ? List.of() : List.of(from, to));
        } while (words.take(","));
        return words.isDone() && !names.isEmpty() ? rename(names) : null;
    }

    private @Nullable Command rename(List<Name> names) throws SQLException {
        Layout layout = context.layout();
        String filed = context.namespace()
                .filedElsewhere(names.get(0).qualifier(), names.get(0).name());
        if (filed != null
                && (context.knownUnlessReserved(filed) != null
                        || context.knownUnlessReserved(layout.otherSchemas()
                                        .beside(filed, names.get(1).name()))
                                != null)) {
            throw Errors.refused("Outside the default schema, a table cannot be renamed from or to a listed name."
                    + " Copy the rows of " + filed + " instead.");
        }
        boolean elsewhere = !layout.has(Feature.RENAME_ACROSS_DATABASES) && !context.isLogical(names.get(0));
        if (elsewhere || !anyKnown(names)) {
            return null;
        }
        List<Pair> pairs = new ArrayList<>();
        for (int i = 0; i < names.size(); i += 2) {
            if (!layout.isLogicalSchema(names.get(i).qualifier())
                    || !layout.isLogicalSchema(names.get(i + 1).qualifier())) {
                throw Errors.refused(
                        "Cannot move a managed table into or out of the logical database. Copy its rows instead.");
            }
            context.existing(names.get(i));
            pairs.add(new Pair(
                    layout.of(names.get(i).name()), layout.of(names.get(i + 1).name())));
        }
        return RenameTables.of(context.tokens(), pairs);
    }

    /** @param words after {@code TABLE} */
    @Nullable
    Command drop(TokenCursor words) throws SQLException {
        words.take("IF", "EXISTS");
        List<Name> names = words.names();
        boolean cascades = words.take("CASCADE") && context.has(Feature.DROP_CASCADES);
        words.takeAny("RESTRICT", "CONSTRAINTS", "NOWAIT");
        if (!anyKnown(names) || !words.isDone() || isFoundLater(names)) {
            return null;
        }
        List<TableLayout> tables = new ArrayList<>();
        List<String> outside = new ArrayList<>();
        for (Name name : names) {
            if (context.isLogical(name)) {
                TableLayout table = context.layout().of(context.filed(name));
                LayoutRecord.require(table, context.records());
                if (!tables.contains(table)) {
                    tables.add(table);
                } else if (!context.layout().ddl().isTransactional()) {
                    throw SchemaError.NAMED_TWICE.on(context.layout().dialect(), table.name());
                }
            } else {
                outside.add(context.tokens().text(name.span()));
            }
        }
        return new DropTables(context.tokens(), tables, outside, cascades);
    }

    /** @param words after {@code TRUNCATE} */
    @Nullable
    Command truncate(TokenCursor words) throws SQLException {
        Tokens tokens = context.tokens();
        Layout layout = context.layout();
        words.take("TABLE");
        List<Name> names = words.names();
        if (!anyKnown(names) || (names.size() > 1 && !layout.has(Feature.TRUNCATE_LISTS))) {
            return null;
        }
        List<TableLayout> tables = new ArrayList<>();
        for (Name name : names) {
            if (!context.isLogical(name)) {
                throw Errors.refused("Truncate " + tokens.text(name.span())
                        + ", which is outside the logical database, in a statement of its own.");
            }
            TableLayout table = layout.of(context.filed(name));
            if (!context.exists(table)) {
                return new Command.OnDefaultNode("TRUNCATE TABLE " + tokens.text(name.span()));
            }
            tables.add(table);
        }
        Span options = words.rest();
        if (tokens.find(options, "CASCADE") >= 0) {
            tables = TruncateTables.withReferrers(tables, context.records(), layout);
        }
        return new TruncateTables(
                tables, options.isEmpty() ? "" : " " + tokens.text(options), tokens.find(options, "RESTART") >= 0);
    }

    /** A statement that only lists tables. Null if none of them is managed. */
    @Nullable
    Command eachShard(TokenCursor words, boolean needsAutocommit) throws SQLException {
        int from = words.at();
        List<TableLayout> tables = new ArrayList<>();
        do {
            words.take("ONLY");
            TableLayout table = context.existing(words.name());
            if (table != null && !table.isLocal()) {
                tables.add(table);
            }
            words.parenthesised();
        } while (words.take(","));
        return tables.isEmpty() ? null : new EachShard(context, new Span(from, words.at()), tables, needsAutocommit);
    }

    /** Whether no name is that of a logical table, although a schema later on the search path may have it. */
    private boolean isFoundLater(List<Name> names) throws SQLException {
        for (Name name : names) {
            TableLayout table = context.known(name);
            if (table != null
                    && (context.records().hasTable(table.name())
                            || context.records().isHalfMade(table.name())
                            || !Removal.remains(table, context.databases()).isEmpty())) {
                return false;
            }
        }
        return context.namespace().path() != null;
    }

    private boolean anyKnown(List<Name> names) throws SQLException {
        return Each.any(names, name -> context.known(name) != null);
    }
}
