package io.shardjdbc.internal.access;

import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.Operation;
import io.shardjdbc.internal.config.Privileges;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.Shorthands;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks each statement of one connection before it runs. Where it cannot tell what a statement does,
 * it assumes the most that the text could mean. It sees only the text: what a view, trigger or
 * function does on a node is for that node's own grants to limit.
 */
public final class PrivilegeCheck {
    /** The DDL that the privilege of that name allows. The rest, such as GRANT or DO, takes every privilege. */
    private static final Set<String> CHANGE_SCHEMA =
            Set.of("CREATE", "ALTER", "DROP", "RENAME", "TRUNCATE", "COMMENT", "ANALYZE", "OPTIMIZE", "VACUUM", "LOCK");

    private static final String[] BEFORE_QUERY = {"(", ")", "AS", "UNION", "EXCEPT", "INTERSECT", "ALL", "DISTINCT"};
    private static final Set<String> CATALOGS = Set.of("information_schema", "pg_catalog", "performance_schema");

    private final Configuration config;
    private final Privileges privileges;
    private final Predicate<String> isRecorded;
    private final Function<String, @Nullable String> ownerOf;
    private final Set<String> otherSchemas;
    private final Set<Tokens> passed = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private PrivilegeCheck(
            Configuration config,
            Privileges privileges,
            Predicate<String> isRecorded,
            Function<String, @Nullable String> ownerOf) {
        this.ownerOf = ownerOf;
        this.config = config;
        this.isRecorded = isRecorded;
        this.privileges = privileges;
        this.otherSchemas = Stream.concat(config.tables().keySet().stream(), privileges.tables().keySet().stream())
                .filter(name -> name.contains("."))
                .map(name -> name.substring(0, name.indexOf('.')))
                .collect(Collectors.toSet());
    }

    /** For a database without views. */
    public static @Nullable PrivilegeCheck of(Configuration config, Privileges privileges) {
        return of(config, privileges, name -> false, name -> null);
    }

    /**
     * Returns null if there is nothing to check.
     *
     * @param isRecorded knows the views of listed tables, which exist even where unlisted tables do not
     * @param ownerOf gives the table of a shard, also under a layout that a reshard has put in the configured one's place
     */
    public static @Nullable PrivilegeCheck of(
            Configuration config,
            Privileges privileges,
            Predicate<String> isRecorded,
            Function<String, @Nullable String> ownerOf) {
        boolean free = Arrays.stream(Operation.values()).allMatch(privileges::allowsEverywhere);
        return free && !config.naming().listedOnly()
                ? null
                : new PrivilegeCheck(config, privileges, isRecorded, ownerOf);
    }

    /** Fails unless the user may run this text. */
    public void check(Tokens tokens) throws SQLException {
        if (passed.contains(tokens)) {
            return;
        }
        if (!tokens.hasOutsideBrackets(";")) {
            checkOne(tokens);
        } else {
            for (String statement : tokens.statements()) {
                checkOne(Tokens.of(statement, tokens.syntax()));
            }
        }
        passed.add(tokens);
    }

    /**
     * Whether each view in a statement that has passed was granted by name, and so opens its tables for reading. That
     * is only for a user who cannot define a view, as any other could put what he likes under the name.
     */
    public boolean readsOnlyGrantedViews(Tokens written) throws SQLException {
        try {
            return cannotDefineViews()
                    && Shorthands.expand(written).parsed().tables().stream()
                            .map(From.Named::name)
                            .filter(this::mayBeView)
                            .allMatch(privileges.tables()::containsKey);
        } catch (UnreadableException e) {
            return false;
        }
    }

    /** See {@link #checkWords}, for which DDL with a query reads tables that it does not name. */
    private boolean cannotDefineViews() {
        return privileges.readOnly() || !privileges.allows(Operation.SELECT, "");
    }

    private boolean mayBeView(String name) {
        return isRecorded.test(name) && listed(name).isEmpty();
    }

    private void checkOne(Tokens written) throws SQLException {
        Tokens tokens = Shorthands.expand(written);
        int inner = wrapped(tokens);
        if (inner > 0) {
            checkOne(Tokens.of(tokens.text(new Span(inner, tokens.size())), tokens.syntax()));
            checkWords(tokens, inner);
        } else if (tokens.parsed().mayHaveOutline()) {
            checkRows(tokens);
        } else if (staysInSession(tokens)) {
            checkWords(tokens, tokens.size());
        } else if (CHANGE_SCHEMA.contains(tokens.parsed().verb())) {
            checkSchemaChange(tokens);
        } else {
            // CALL, EXECUTE, LOAD DATA and the like can do anything to any table.
            for (Operation operation : Operation.values()) {
                requireEverywhere(operation, tokens);
            }
        }
    }

    /** Returns where the statement starts that this one explains or runs, or -1. */
    private static int wrapped(Tokens tokens) {
        if (tokens.isAny(0, "EXPLAIN", "DESC", "DESCRIBE", "ANALYZE") || tokens.are(0, "SET", "STATEMENT")) {
            for (int at = 1; at < tokens.size(); at = tokens.after(at)) {
                if (ParsedStatement.isVerb(tokens, at)
                        || tokens.isAny(at, "CREATE", "EXECUTE")
                        || (tokens.is(at, "TABLE") && !tokens.is(0, "ANALYZE"))
                        || (tokens.is(at, "(") && ParsedStatement.isVerb(tokens, at + 1))) {
                    return at;
                }
            }
        }
        return -1;
    }

    private static boolean staysInSession(Tokens tokens) {
        return switch (tokens.parsed().verb()) {
            case "", "USE", "COMMIT", "END", "ROLLBACK", "SAVEPOINT", "RELEASE", "XA", "UNLOCK" -> true;
            case "SHOW", "DESC", "DESCRIBE", "EXPLAIN" -> true;
            case "BEGIN" -> !tokens.is(1, "NOT");
            case "START" -> tokens.parsed().firstKind() == ParsedStatement.StatementKind.SESSION;
            case "SET" ->
                !tokens.isAny(1, "PASSWORD", "STATEMENT") && !tokens.are(1, "DEFAULT", "ROLE") && !setsServer(tokens);
            default -> false;
        };
    }

    private static boolean setsServer(Tokens tokens) {
        return tokens.split(new Span(1, tokens.size()), ",").stream()
                .anyMatch(setting -> tokens.text(setting).matches("(?is)(@@)?(global|persist\\w*)\\b.*"));
    }

    private void checkRows(Tokens tokens) throws SQLException {
        try {
            for (TableOperation each : TableOperation.allIn(tokens)) {
                check(each.operation(), each.table());
            }
        } catch (UnreadableException e) {
            checkWords(tokens, tokens.size());
        }
        if (privileges.readOnly()
                && tokens.all().anyMatch(at -> tokens.is(at, "INTO") && !tokens.is(at + 1, TokenKind.VARIABLE))) {
            throw privileges.denied("INTO is denied to user '" + privileges.user() + "'");
        }
    }

    private void check(Operation operation, From.Named table) throws SQLException {
        String name = table.name().toLowerCase(Locale.ROOT);
        boolean builtIn = table.qualifier().isEmpty()
                ? name.equals("dual") || name.startsWith("pg_")
                : CATALOGS.contains(
                        table.qualifier().get(table.qualifier().size() - 1).toLowerCase(Locale.ROOT));
        if (!builtIn || operation != Operation.SELECT || listed(name).isPresent()) {
            for (String each : tablesMeant(table.qualifier(), table.name())) {
                privileges.require(operation, each);
                requireListed(each);
            }
        }
    }

    private void checkSchemaChange(Tokens tokens) throws SQLException {
        requireEverywhere(Operation.DDL, tokens);
        checkWords(tokens, tokens.size());
        if (tokens.is(0, "TRUNCATE")) {
            for (Span table : tokens.split(new Span(tokens.is(1, "TABLE") ? 2 : 1, tokens.size()), ",")) {
                for (String each : tablesAt(tokens, table.from())) {
                    privileges.require(Operation.DELETE, each);
                }
            }
        } else if (tokens.are(0, "CREATE", "TABLE")) {
            for (String each : tablesAt(tokens, tokens.are(2, "IF", "NOT", "EXISTS") ? 5 : 2)) {
                requireListed(each);
            }
        } else if (cannotDefineViews()
                && tokens.hasOutsideBrackets("RENAME")
                && tokens.parsed().names().anyMatch(this::mayBeView)) {
            // A closed view could take the name of one that was granted.
            requireEverywhere(Operation.SELECT, tokens);
        }
    }

    private List<String> tablesAt(Tokens tokens, int start) {
        int at = tokens.is(start, "ONLY") ? start + 1 : start;
        Name name = new TokenCursor(tokens, at).name();
        return name == null ? List.of("") : tablesMeant(name.qualifier(), name.name());
    }

    /** By the names that privileges have. Without a schema it may be any of its namesakes, by the search path. */
    private List<String> tablesMeant(List<String> qualifier, String name) {
        List<String> meant = new ArrayList<>();
        for (String schema : otherSchemas) {
            String filed = schema + "." + name;
            if ((qualifier.isEmpty() || qualifier.get(qualifier.size() - 1).equalsIgnoreCase(schema))
                    && (listed(filed).isPresent() || privileges.tables().containsKey(filed))) {
                meant.add(listed(filed).orElse(filed));
            }
        }
        if (meant.isEmpty() || qualifier.isEmpty()) {
            meant.add(listed(name).orElse(name));
        }
        return meant;
    }

    /** Takes each verb before {@code end} to apply to every name in the text, and to tables that it does not name. */
    private void checkWords(Tokens tokens, int end) throws SQLException {
        Set<Operation> checked = EnumSet.noneOf(Operation.class);
        for (int at = 0; at < end; at++) {
            for (Operation operation : meanings(tokens, at)) {
                if (!checked.add(operation)) {
                    continue;
                }
                if (!privileges.allows(operation, "")) {
                    requireEverywhere(operation, tokens);
                }
                for (String name : tokens.parsed().names().toList()) {
                    for (String each : tablesMeant(List.of(), name)) {
                        privileges.require(operation, each);
                    }
                }
            }
        }
    }

    private static List<Operation> meanings(Tokens tokens, int at) {
        if (tokens.isAny(at, "SELECT", "RETURNING", "USING")
                || (tokens.is(at, "TABLE") && tokens.isAny(at - 1, BEFORE_QUERY))) {
            return tokens.is(at, "USING") && !tokens.parsed().mayHaveOutline() ? List.of() : List.of(Operation.SELECT);
        } else if (tokens.isAny(at - 1, "ON", "FOR", "OR", ".") || (at > 0 && tokens.is(at + 1, "("))) {
            // ON DELETE CASCADE, FOR UPDATE, CREATE OR REPLACE, and the functions INSERT() and REPLACE().
            return List.of();
        } else if (tokens.isAny(at, "INSERT", "REPLACE")) {
            return List.of(Operation.INSERT);
        } else if (tokens.isAny(at, "UPDATE", "DELETE")) {
            return List.of(Operation.valueOf(tokens.text(at).toUpperCase(Locale.ROOT)), Operation.SELECT);
        }
        return tokens.is(at, "MERGE") ? List.of(Operation.values()) : List.of();
    }

    private void requireEverywhere(Operation operation, Tokens tokens) throws SQLException {
        if (!privileges.allowsEverywhere(operation)) {
            throw privileges.denied("%s command denied to user '%s', who lacks %s on some table that it may reach"
                    .formatted(tokens.parsed().verb(), privileges.user(), operation));
        }
    }

    private void requireListed(String table) throws SQLException {
        if (config.naming().listedOnly() && listed(table).isEmpty() && !isRecorded.test(table)) {
            throw Errors.of(
                    "Table '" + table + "' doesn't exist in the configuration, which has no node for unlisted tables."
                            + " List the table, or in MyCat's schema.xml give the <schema> a dataNode.",
                    "42S02",
                    1146);
        }
    }

    /** Returns the listed table that has this name, or a shard of this name. */
    private Optional<String> listed(String name) {
        return config.tables().values().stream()
                .filter(table -> table.name().equalsIgnoreCase(name)
                        || (table.placement() instanceof TablePlacement.Sharded sharded
                                && sharded.names().shardOf(table.name(), name).isPresent()))
                .map(TableConfig::name)
                .findFirst()
                .or(() -> Optional.ofNullable(ownerOf.apply(name)));
    }
}
