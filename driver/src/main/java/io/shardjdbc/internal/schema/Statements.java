package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells what kind of statement a text is, and hands it to the reader for that kind. */
final class Statements {
    private static final Set<String> VERBS = Set.of(
            "CREATE",
            "ALTER",
            "DROP",
            "RENAME",
            "TRUNCATE",
            "COMMENT",
            "GRANT",
            "REVOKE",
            "VACUUM",
            "REINDEX",
            "CLUSTER",
            "OPTIMIZE",
            "REPAIR",
            "CHECK",
            "CHECKSUM",
            "REFRESH");

    /** What a column, a default or a query on any shard may refer to. */
    private static final Set<String> ON_EVERY_NODE = Set.of(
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

    private final Reading reading;
    private final Tokens tokens;
    private final TableStatements tables;
    private final PartStatements parts;
    private final CodeStatements code;

    private Statements(Reading reading) {
        this.reading = reading;
        this.tokens = reading.tokens();
        this.tables = new TableStatements(reading);
        this.parts = new PartStatements(reading);
        this.code = new CodeStatements(reading);
    }

    static boolean isSchemaStatement(Tokens tokens) {
        Dialect dialect = tokens.syntax().dialect();
        if (tokens.size() == 0 || !tokens.isName(0) || tokens.are(0, "DROP", "PREPARE")) {
            return false;
        }
        if (tokens.isAny(0, "ANALYZE", "ANALYSE")) {
            // MariaDB's ANALYZE SELECT is a kind of EXPLAIN.
            return !dialect.isMySqlFamily() || tokens.isAny(1, "TABLE", "TABLES", "LOCAL", "NO_WRITE_TO_BINLOG");
        }
        if (dialect.isMySqlFamily() && tokens.isAny(0, "LOCK", "UNLOCK")) {
            return tokens.isAny(1, "TABLE", "TABLES");
        }
        return VERBS.contains(word(tokens, 0)) || (dialect == Dialect.POSTGRESQL && tokens.isAny(0, "DO", "LOCK"));
    }

    /** The table that PostgreSQL's {@code SELECT ... INTO} makes; null for any other statement. */
    static @Nullable Name selectedInto(Tokens tokens) {
        int first = 0;
        while (tokens.is(first, "(")) {
            first++;
        }
        Words words = new Words(tokens, first);
        if (!words.sees("SELECT", "WITH")
                || !SchemaDialect.of(tokens.syntax().dialect()).selectsIntoTables()
                || !words.skipPast("INTO")
                || tokens.isAny(words.at() - 2, "INSERT", "MERGE")) {
            return null;
        }
        while (words.takeAny("LOCAL", "GLOBAL", "TEMPORARY", "TEMP", "UNLOGGED", "TABLE")) {
            // These say what kind of table.
        }
        return words.name();
    }

    static Command read(Reading reading) throws SQLException {
        Tokens tokens = reading.tokens();
        Command command = tokens.isWellFormed() ? new Statements(reading).read() : null;
        return command != null ? command : new OnDefaultNode(tokens.sql());
    }

    private @Nullable Command read() throws SQLException {
        Words words = new Words(tokens, 1);
        return switch (word(tokens, 0)) {
            case "CREATE", "ALTER", "DROP" -> definition(words);
            case "RENAME" -> words.takeAny("TABLE", "TABLES") ? tables.rename(words) : null;
            case "TRUNCATE" -> tables.truncate(words);
            case "COMMENT" -> words.take("ON") ? parts.comment(words) : null;
            case "GRANT", "REVOKE" -> grant(words);
            case "SELECT", "WITH", "(" -> tables.selectInto(Objects.requireNonNull(selectedInto(tokens)));
            case "DO" -> code.block(words);
            case "REFRESH", "UNLOCK" -> null;
            case "LOCK" -> reading.layout().dialect().isMySqlFamily() ? null : upkeep(words);
            default -> upkeep(words);
        };
    }

    private @Nullable Command definition(Words words) throws SQLException {
        while (!words.isDone() && !isObject(words.at())) {
            words.skip();
        }
        if (words.isDone()) {
            return null;
        }
        String object = word(tokens, words.at());
        Span modifiers = new Span(0, words.at());
        boolean temporary = tokens.find(modifiers, "TEMPORARY") >= 0 || tokens.find(modifiers, "TEMP") >= 0;
        boolean creates = tokens.is(0, "CREATE");
        boolean drops = tokens.is(0, "DROP");
        words.skip();
        return switch (object) {
            case "TABLE", "TABLES" ->
                creates ? tables.create(words) : !drops ? tables.alter(words) : temporary ? null : tables.drop(words);
            case "INDEX", "KEY" ->
                creates ? parts.createIndex(words) : drops ? parts.dropIndex(words) : parts.aboutIndex(words);
            case "SEQUENCE" -> parts.sequence(words);
            case "VIEW" -> drops ? null : code.view(words);
            case "TRIGGER" -> creates ? code.createTrigger(words) : code.aboutTrigger(words);
            case "POLICY" -> code.policy(words);
            case "FUNCTION", "ALIAS" -> creates ? code.function(words) : new EveryNode(tokens, false);
            case "PROCEDURE", "EVENT", "PACKAGE", "RULE", "STATISTICS", "PUBLICATION", "SYNONYM" ->
                drops
                        ? null
                        : object.equals("PROCEDURE") || object.equals("EVENT")
                                ? routine(words)
                                : code.refuseOnManaged(words);
            case "SCHEMA", "DATABASE", "OBJECTS", "OWNED" -> container(object, words, drops);
            default -> ON_EVERY_NODE.contains(object) ? new EveryNode(tokens, false) : null;
        };
    }

    /** A name after {@code DEFINER =} may be spelt like a kind of object. */
    private boolean isObject(int token) {
        String word = word(tokens, token);
        return (ON_EVERY_NODE.contains(word) || OTHER_OBJECTS.contains(word)) && !tokens.isAny(token - 1, "=", "@");
    }

    private @Nullable Command routine(Words words) throws SQLException {
        code.checked(words);
        return null;
    }

    private @Nullable Command container(String object, Words words, boolean drops) throws SQLException {
        words.take("IF", "EXISTS");
        boolean isSchema =
                object.equals("SCHEMA") && !reading.layout().dialect().isMySqlFamily();
        boolean everything = object.equals("OBJECTS") || object.equals("OWNED");
        for (Name name : words.names()) {
            everything |= isSchema
                    ? reading.layout().isHome(List.of(name.name()))
                    : name.name().equals(reading.layout().defaultNode().database());
        }
        if (everything && (drops || words.sees("RENAME"))) {
            throw Errors.refused(
                    "This would remove the driver's own tables from under running processes. Drop your tables by name,"
                            + " or run the statement on each node directly while no application is running.");
        }
        return isSchema && !words.sees("CREATE") ? new EveryNode(tokens, false) : null;
    }

    private @Nullable Command grant(Words words) throws SQLException {
        if (!words.skipPast("ON") || words.sees("SEQUENCE", "DATABASE")) {
            return null;
        }
        boolean shared = words.sees("ALL", "SCHEMA", "FUNCTION", "TYPE", "DOMAIN", "ROUTINE");
        words.take("TABLE");
        return shared ? new EveryNode(tokens, false) : tables.eachShard(words, false);
    }

    /** ANALYZE, VACUUM, OPTIMIZE and their kin. Without a table, they are for the whole database. */
    private @Nullable Command upkeep(Words words) throws SQLException {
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

    private static String word(Tokens tokens, int token) {
        return tokens.text(token).toUpperCase(Locale.ROOT);
    }
}
