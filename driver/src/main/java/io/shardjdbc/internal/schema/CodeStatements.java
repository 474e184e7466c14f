package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.Inspector.Code;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.schema.Alteration.Reach;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.ParsedStatement.TableInCode;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Reads statements that store SQL on the nodes: views, routines, triggers and policies. Each method returns null for a
 * statement that is the default node's business alone.
 */
final class CodeStatements {
    private final DdlContext context;
    private final Tokens tokens;
    private final TokenCursor words;

    /** The token that tells the kind of object. */
    private final int keyword;

    /** @param words after the kind of object */
    CodeStatements(DdlContext context, TokenCursor words) {
        this.context = context;
        this.tokens = context.tokens();
        this.words = words;
        this.keyword = words.at() - 1;
    }

    /** Refuses code that would run without the driver on a table that needs it. */
    StoredCode checked() throws SQLException {
        StoredCode code = StoredCode.of(tokens, words.at());
        refuseIf(code.obstacle(context.catalog(), context.records()));
        return code;
    }

    private void refuseIf(@Nullable String obstacle) throws SQLException {
        if (obstacle != null) {
            throw refusal(obstacle);
        }
    }

    private SQLException refusal(String obstacle) {
        String kind = tokens.text(keyword).toLowerCase(Locale.ROOT);
        return Errors.refused(
                "Cannot store or run this %s on a node: %s. Send its statements from the application instead."
                        .formatted(kind.equals("do") ? "block" : kind, obstacle));
    }

    /** CREATE or ALTER. */
    @Nullable
    Command view() throws SQLException {
        TokenCursor head = new TokenCursor(tokens, words.at());
        head.take("IF", "NOT", "EXISTS");
        Name name = head.name();
        context.requireFree(name, "view");
        Span query = ViewChange.query(tokens, words.at());
        if (name == null || query.isEmpty()) {
            return null;
        }
        boolean recordable = !tokens.is(keyword - 1, "MATERIALIZED")
                && !context.makesTemporary(name)
                && context.namespace().createsInLogicalSchema(name.qualifier());
        Command recorded = recordable ? ViewChange.defining(context, name, query) : null;
        return recorded != null ? recorded : viewOnDefaultNode();
    }

    /** A write through such a view of a broadcast table would reach one copy, so it is made one that takes none. */
    private @Nullable Command viewOnDefaultNode() throws SQLException {
        boolean overManaged = Each.any(checked().uses(), use -> isManaged(use.table()));
        if (!overManaged || tokens.is(keyword - 1, "MATERIALIZED") || !words.skipPast("AS")) {
            return null;
        }
        Edits edits = new Edits(tokens);
        if (context.has(Feature.VIEW_ALGORITHMS)) {
            int algorithm = tokens.find(new Span(0, keyword), "ALGORITHM");
            int at = tokens.is(1, "OR") ? 3 : 1;
            edits.replace(new Span(at, algorithm < 0 ? at : at + 3), "ALGORITHM = TEMPTABLE ");
        } else if (context.has(Feature.WRITABLE_VIEWS)) {
            edits.insertBefore(words.at(), "SELECT * FROM (").insertAfter(tokens.size() - 1, ") AS query");
        }
        return new Command.OnDefaultNode(edits.apply());
    }

    /** A view's names are resolved when it is made, so this session's search path decides. */
    private boolean isManaged(Name table) throws SQLException {
        return context.namespace().isLogical(table.qualifier(), table.name())
                ? context.catalog().isManaged(table.name())
                : context.namespace().listedElsewhere(table.qualifier(), table.name()) != null;
    }

    /** A function may be called on any shard, so every node gets it. */
    Command function() throws SQLException {
        StoredCode code = checked();
        Name name = words.name();
        if (name != null && tokens.is(1, "OR") && code.contains("RETURNS", "TRIGGER")) {
            for (Code trigger : storedCode()) {
                TableLayout table = context.catalog().isManaged(trigger.table())
                        ? context.layout().of(trigger.table())
                        : context.layout().ownerOf(trigger.table());
                if (table != null && isFunction(trigger, name)) {
                    refuseIf(code.obstacleAsTrigger(read(table)));
                }
            }
        }
        return new EveryNode(tokens, false);
    }

    /** A block that makes types or functions is for every node; any other, for the default node's tables. */
    @Nullable
    Command block() throws SQLException {
        StoredCode code = checked();
        if (code.contains("CREATE", "INDEX")
                || code.contains("UNIQUE", "INDEX")
                || code.contains("CREATE", "TRIGGER")) {
            for (TableLayout table : context.layout().tables()) {
                if (code.contains("ON", table.name()) || (table.schema() != null && code.contains(table.bareName()))) {
                    throw refusal("it would change one physical table of " + table.name());
                }
            }
        }
        boolean shared = List.of("TYPE", "DOMAIN", "EXTENSION", "FUNCTION", "COLLATION").stream()
                .anyMatch(kind ->
                        code.contains("CREATE", kind) || code.contains("ALTER", kind) || code.contains("DROP", kind));
        if (shared && code.uses().stream().anyMatch(TableInCode::writes)) {
            throw Errors.refused(
                    "This block changes both types, which every node has, and tables, which one has. Split it in two.");
        }
        return shared ? new EveryNode(tokens, false) : null;
    }

    @Nullable
    Command createTrigger() throws SQLException {
        words.take("IF", "NOT", "EXISTS");
        Name trigger = words.name();
        Name name = words.skipPast("ON") ? words.name() : null;
        refuseOnView(name);
        TableLayout table = context.existing(name);
        StoredCode code = triggerCode(new TokenCursor(tokens, words.at()));
        refuseIf(code.obstacle(context.catalog(), context.records()));
        if (trigger == null || table == null) {
            return null;
        }
        if (!table.isLocal() && (context.has(Feature.TRIGGERS_IN_JAVA) || tokens.find(words.rest(), "ROW") < 0)) {
            throw refusal("only a row trigger whose code the driver can read is safe on each part of " + table.name());
        }
        refuseIf(code.obstacleAsTrigger(read(table)));
        ShardText text = new ShardText(context, table, name);
        text.newNameAt(trigger, PartKind.TRIGGER);
        Name other = words.skipPast("ROW") && words.takeAny("FOLLOWS", "PRECEDES") ? words.name() : null;
        if (other != null) {
            text.existingNameAt(other, AlterClauses.TRIGGERS, false);
        }
        return affectingWrites(text);
    }

    /** On PostgreSQL the code is in a function. */
    private StoredCode triggerCode(TokenCursor rest) throws SQLException {
        Name function = context.has(Feature.TRIGGERS_IN_FUNCTIONS)
                        && rest.skipPast("EXECUTE")
                        && rest.takeAny("FUNCTION", "PROCEDURE")
                ? rest.name()
                : null;
        if (function == null) {
            return StoredCode.of(tokens, rest.at());
        }
        List<String> bodies = storedCode().stream()
                .filter(code -> code.table().isEmpty() && code.name().equals(function.name()))
                .map(Code::text)
                .toList();
        // A function in C, such as moddatetime, is told by its arguments which columns to assign.

        Span arguments = bodies.isEmpty() ? rest.parenthesised() : null;
        if (arguments != null && !arguments.isEmpty()) {
            String column = tokens.text(tokens.split(arguments, ",").get(0)).replace("'", "");
            return new StoredCode("NEW." + column + " := NULL;", tokens.syntax());
        }
        return new StoredCode(String.join(";\n", bodies), tokens.syntax());
    }

    /** DROP or ALTER. */
    @Nullable
    Command aboutTrigger() throws SQLException {
        PartStatements parts = new PartStatements(context);
        words.take("IF", "EXISTS");
        Name trigger = words.name();
        Name name = words.take("ON") ? words.name() : null;
        TableLayout table = trigger == null
                ? null
                : name != null ? context.existing(name) : parts.managedOwnerOf(trigger, PartKind.TRIGGER);
        if (trigger == null || table == null) {
            return null;
        }
        ShardText text = new ShardText(context, table, name);
        text.existingNameAt(trigger, AlterClauses.TRIGGERS, false);
        return affectingWrites(text);
    }

    @Nullable
    Command policy() throws SQLException {
        Name name = words.skipPast("ON") ? words.name() : null;
        TableLayout table = context.existing(name);
        StoredCode code = StoredCode.of(tokens, Math.max(words.at(), tokens.find(words.rest(), "(")));
        refuseIf(code.obstacle(context.catalog(), context.records()));
        if (table == null || table.isLocal()) {
            return null;
        }
        refuseIf(code.contains("FROM") ? "it reads a table, and would see only its own node" : null);
        ShardText text = new ShardText(context, table, name);
        text.unqualifyColumns(words.rest());
        return affectingWrites(text);
    }

    /** Rules, statistics and publications name their table in ways of their own, and none can span shards. */
    @Nullable
    Command refuseOnManaged() throws SQLException {
        Layout layout = context.layout();
        checked();
        for (int i = words.at(); i < tokens.size(); i++) {
            Name name = tokens.isAny(i, "TO", "ON") ? new TokenCursor(tokens, i + 1).name() : null;
            refuseOnView(name);
            TableLayout table = context.known(name);
            if (table != null && layout.configured(table.name()) != null) {
                throw refusal("it would apply to one part of " + table.name());
            }
        }
        return null;
    }

    private void refuseOnView(@Nullable Name name) throws SQLException {
        if (name != null && context.isLogical(name) && context.isView(name.name())) {
            throw refusal("a write to the view " + name.name() + " goes straight to its table, past this");
        }
    }

    private Command affectingWrites(ShardText text) {
        Alteration alteration = Alteration.whole(text, Reach.ALL, false);
        alteration.affectsWrites = true;
        alteration.changesTriggers = text.tokens.hasOutsideBrackets("TRIGGER");
        return new AlterTable(alteration);
    }

    private static boolean isFunction(Code trigger, Name function) {
        return trigger.text().lines().findFirst().orElse("").replace("\"", "").contains("." + function.name() + "(");
    }

    private List<Code> storedCode() throws SQLException {
        return context.databases().inspect(context.layout().defaultNode(), Inspector::code);
    }

    private Table read(TableLayout table) throws SQLException {
        return new TableAssembler(context.databases()).require(table);
    }
}
