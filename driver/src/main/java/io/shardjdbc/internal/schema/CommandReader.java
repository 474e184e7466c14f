package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.ddl.DdlKinds;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Hands a statement to the reader for its kind. */
record CommandReader(DdlContext context, Tokens tokens, TableStatements tables, PartStatements parts) {
    static Command read(DdlContext context) throws SQLException {
        Tokens tokens = context.tokens();
        CommandReader reader =
                new CommandReader(context, tokens, new TableStatements(context), new PartStatements(context));
        Command command = tokens.isWellFormed() ? reader.read() : null;
        return ViewChange.around(context, command != null ? command : new Command.OnDefaultNode(tokens.sql()));
    }

    private @Nullable Command read() throws SQLException {
        TokenCursor words = new TokenCursor(tokens, 1);
        return switch (tokens.parsed().verb()) {
            case "CREATE", "ALTER", "DROP" -> definition(words);
            case "RENAME" -> words.takeAny("TABLE", "TABLES") ? tables.rename(words) : null;
            case "TRUNCATE" -> tables.truncate(words);
            case "COMMENT" -> words.take("ON") ? parts.comment(words) : null;
            case "GRANT", "REVOKE" -> grant(words);
            case "SELECT", "WITH", "(" -> tables.selectInto(Objects.requireNonNull(DdlKinds.selectedInto(tokens)));
            case "DO" -> new CodeStatements(context, words).block();
            case "REFRESH", "UNLOCK" -> null;
            case "LOCK" -> tokens.has(Feature.LOCK_TABLES) ? null : upkeep(words);
            default -> upkeep(words);
        };
    }

    private @Nullable Command definition(TokenCursor words) throws SQLException {
        String object = DdlKinds.objectKind(words);
        Span modifiers = new Span(0, words.at());
        boolean temporary = tokens.find(modifiers, "TEMPORARY") >= 0 || tokens.find(modifiers, "TEMP") >= 0;
        boolean creates = tokens.is(0, "CREATE");
        boolean drops = tokens.is(0, "DROP");
        words.skip();
        CodeStatements code = new CodeStatements(context, words);
        return switch (object) {
            case "TABLE", "TABLES" ->
                creates ? tables.create(words) : !drops ? tables.alter(words) : temporary ? null : tables.drop(words);
            case "INDEX", "KEY" ->
                creates ? parts.createIndex(words) : drops ? parts.dropIndex(words) : parts.aboutIndex(words);
            case "SEQUENCE" -> parts.sequence(words);
            case "VIEW" -> drops ? null : code.view();
            case "TRIGGER" -> creates ? code.createTrigger() : code.aboutTrigger();
            case "POLICY" -> code.policy();
            case "FUNCTION", "ALIAS" -> creates ? code.function() : new EveryNode(tokens, false);
            case "PROCEDURE", "EVENT" -> {
                if (!drops) {
                    code.checked();
                }
                yield null;
            }
            case "PACKAGE", "RULE", "STATISTICS", "PUBLICATION", "SYNONYM" -> drops ? null : code.refuseOnManaged();
            case "SCHEMA", "DATABASE", "OBJECTS", "OWNED" -> container(object, words, drops);
            default -> DdlKinds.SHARED_OBJECTS.contains(object) ? new EveryNode(tokens, false) : null;
        };
    }

    private @Nullable Command container(String object, TokenCursor words, boolean drops) throws SQLException {
        words.take("IF", "EXISTS");
        boolean isSchema = object.equals("SCHEMA") && context.has(Feature.SCHEMAS);
        boolean everything = object.equals("OBJECTS") || object.equals("OWNED");
        List<Name> names = words.names();
        for (Name name : names) {
            everything |= isSchema
                    ? context.layout().isLogicalSchema(List.of(name.name()))
                    : name.name().equals(context.layout().defaultNode().database());
        }
        if (everything && (drops || words.sees("RENAME"))) {
            throw Errors.refused(
                    "This would remove the driver's own tables from under running processes. Drop your tables by name,"
                            + " or run the statement on each node directly while no application is running.");
        }
        if (isSchema && tokens.parsed().names().anyMatch(context.layout().otherSchemas()::contains)) {
            return listedSchema(Each.map(names, Name::name), words, drops);
        }
        return isSchema && !words.sees("CREATE") ? new EveryNode(tokens, false) : null;
    }

    /** A cascade must take the records and keys of the schema's listed tables too, so those are dropped first. */
    private Command listedSchema(List<String> schemas, TokenCursor words, boolean drops) throws SQLException {
        if (words.sees("RENAME") || tokens.find(words.rest(), "CREATE") >= 0) {
            throw Errors.refused("A schema with listed tables cannot be renamed, nor made in one statement with its"
                    + " contents. Create the schema, and then each table.");
        }
        List<TableLayout> listed = new ArrayList<>();
        for (TableLayout table :
                drops && words.sees("CASCADE") ? context.layout().tables() : List.<TableLayout>of()) {
            if (table.schema() != null && schemas.contains(table.schema()) && context.exists(table)) {
                listed.add(table);
            }
        }
        Command schema = new EveryNode(tokens, false);
        return listed.isEmpty()
                ? schema
                : new Command.Several(List.of(new DropTables(tokens, listed, List.of(), true), schema));
    }

    private @Nullable Command grant(TokenCursor words) throws SQLException {
        if (!words.skipPast("ON") || words.sees("SEQUENCE", "DATABASE")) {
            return null;
        }
        boolean shared = words.sees("ALL", "SCHEMA", "FUNCTION", "TYPE", "DOMAIN", "ROUTINE");
        words.take("TABLE");
        return shared ? new EveryNode(tokens, false) : tables.eachShard(words, false);
    }

    /** ANALYZE, VACUUM, OPTIMIZE and their kin. Without a table, they are for the whole database. */
    private @Nullable Command upkeep(TokenCursor words) throws SQLException {
        words.parenthesised();
        while (words.takeAny(
                "FULL", "FREEZE", "VERBOSE", "ANALYZE", "LOCAL", "NO_WRITE_TO_BINLOG", "TABLE", "TABLES")) {
            // These only say how thoroughly.
        }
        if (words.take("INDEX")) {
            return parts.aboutIndex(words);
        }
        boolean needsAutocommit = tokens.is(0, "VACUUM") || words.take("CONCURRENTLY");
        if (words.isDone() || words.sees("SAMPLE_SIZE", "SCHEMA")) {
            return new EveryNode(tokens, true);
        }
        Command command = tokens.is(0, "CLUSTER") ? parts.cluster(words) : tables.eachShard(words, needsAutocommit);
        if (command != null && tokens.is(0, "CHECKSUM")) {
            throw Errors.refused("A table in several parts has no one checksum. Compare contents with shard verify.");
        }
        return command;
    }
}
