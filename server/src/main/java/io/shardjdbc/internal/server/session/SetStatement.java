package io.shardjdbc.internal.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.server.guard.AllowedStatement;
import io.shardjdbc.internal.server.guard.Denials;
import io.shardjdbc.internal.server.guard.Words;
import io.shardjdbc.internal.server.protocol.ClientCharset;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.session.SessionCommand;
import io.shardjdbc.internal.sql.session.SetItem;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A SET that has passed the guard. The nodes' connections are shared, so only listed variables reach them. Those that
 * concern the client's own connection stay in the server.
 */
record SetStatement(ClientSession session, Tokens tokens) {
    private static final Set<String> FOR_NODES = Words.setOf("""
            autocommit tx_isolation transaction_isolation tx_read_only transaction_read_only completion_type time_zone timestamp
            foreign_key_checks unique_checks check_constraint_checks sql_notes sql_warnings sql_safe_updates sql_big_selects
            sql_auto_is_null sql_buffer_result sql_quote_show_create sql_if_exists big_tables max_join_size max_error_count
            auto_increment_increment auto_increment_offset insert_id last_insert_id identity explicit_defaults_for_timestamp
            group_concat_max_len div_precision_increment default_week_format lc_time_names lc_messages block_encryption_mode
            max_sort_length cte_max_recursion_depth max_recursive_iterations max_sp_recursion_depth windowing_use_high_precision
            max_execution_time max_statement_time lock_wait_timeout innodb_lock_wait_timeout innodb_strict_mode
            innodb_snapshot_isolation optimizer_switch optimizer_search_depth optimizer_prune_level eq_range_index_dive_limit
            sort_buffer_size join_buffer_size tmp_table_size max_heap_table_size information_schema_stats_expiry
            query_cache_type note_verbosity""");

    /** Connectors and tools set these unasked. On a node they would act on connections that other clients use next. */
    private static final Pattern WITHOUT_EFFECT = Pattern.compile(
            "(wait|interactive|net_read|net_write)_timeout|session_track_\\w+|profiling\\w*|character_set_connection|(character_set|collation)_server");

    Outcome run() throws SQLException {
        if (tokens.isAny(1, "PASSWORD", "ROLE", "DEFAULT", "RESOURCE", "GLOBAL", "PERSIST", "PERSIST_ONLY")) {
            throw Denials.of("SET " + tokens.text(1));
        } else if (SessionCommand.read(tokens).verb() != SessionCommand.SessionVerb.SET_VARIABLES) {
            return session.active().execute(tokens.sql(), Options.DEFAULT);
        }
        List<SetItem> items = SetItem.read(tokens);
        List<String> forNodes = new ArrayList<>();
        List<Runnable> afterwards = new ArrayList<>();
        for (SetItem item : items) {
            if (item.reach() == SetItem.SetScope.GLOBAL) {
                throw Denials.of("setting global variables");
            }
            sort(item, forNodes, afterwards);
        }
        Outcome outcome = forNodes.isEmpty()
                ? session.answered(Outcome.count(0))
                : session.active().execute("SET " + String.join(", ", forNodes), Options.DEFAULT.withEscapes(false));
        afterwards.forEach(Runnable::run);
        return outcome;
    }

    private void sort(SetItem item, List<String> forNodes, List<Runnable> afterwards) throws SQLException {
        TokenCursor in = new TokenCursor(tokens, item.whole());
        if (in.take("NAMES") || in.take("CHARACTER", "SET") || in.take("CHARSET")) {
            ClientCharset charset = charset(word(in));
            afterwards.add(() -> session.results = session.charset = charset);
            collate(in.take("COLLATE") ? word(in) : null, forNodes);
            return;
        }
        boolean isCollation = tokens.text(
                        new Span(item.whole().from(), item.value().from()))
                .toLowerCase(Locale.ROOT)
                .contains("collation_connection");
        String name = item.variables().get(isCollation ? item.variables().size() - 1 : 0);
        switch (name) {
            case "character_set_client" -> {
                ClientCharset charset = charset(valueOf(item));
                afterwards.add(() -> session.charset = charset);
            }
            case "character_set_results" -> {
                String value = valueOf(item);
                ClientCharset charset = value == null || value.isEmpty() ? null : charset(value);
                afterwards.add(() -> session.results = charset);
            }
            case "sql_select_limit" -> {
                long rows = rowLimit(valueOf(item));
                afterwards.add(() -> session.selectLimit = rows);
            }
            case "collation_connection" -> collate(valueOf(item), forNodes);
            case "sql_mode" ->
                checked(name, item, mode -> mode.matches("0|[A-Z_, ]*") && !mode.contains("ORACLE"), forNodes);
            case "default_storage_engine", "default_tmp_storage_engine", "storage_engine" ->
                checked(name, item, AllowedStatement.ENGINES::contains, forNodes);
            default -> other(name, item, forNodes);
        }
    }

    private void other(String name, SetItem item, List<String> forNodes) throws SQLException {
        if (name.startsWith("@") || FOR_NODES.contains(name)) {
            forward(name, tokens.text(item.whole()), forNodes);
        } else if (!WITHOUT_EFFECT.matcher(name).matches()) {
            throw Denials.of("setting " + name);
        }
    }

    private void forward(String name, String assignment, List<String> forNodes) throws SQLException {
        // The driver keeps these in the transaction's mode, which moves by itself.
        if (!name.matches("autocommit|(tx|transaction)_.*")) {
            session.holdings.addVariable(name);
        }
        forNodes.add(assignment);
    }

    /** The value is computed once, so that what is checked is what is set. */
    private void checked(String name, SetItem item, Predicate<String> allowed, List<String> forNodes)
            throws SQLException {
        String value = Objects.requireNonNullElse(valueOf(item), "NULL").toUpperCase(Locale.ROOT);
        if (!item.isDefault(tokens) && !allowed.test(value)) {
            throw Denials.of("setting " + name + " to " + value);
        }
        forward(
                name,
                "@@" + name + " = " + (item.isDefault(tokens) ? value : "'" + value.replaceAll("^0$", "") + "'"),
                forNodes);
    }

    /** The nodes' connections stay in utf8mb4, or the rows that the driver moves between them would lose characters. */
    private void collate(@Nullable String collation, List<String> forNodes) throws SQLException {
        if (collation != null && collation.matches("(?i)utf8mb4_\\w+")) {
            forward("collation_connection", "@@collation_connection = '" + collation + "'", forNodes);
        } else if (session.active().session().setting("collation_connection") != null) {
            forNodes.add("NAMES utf8mb4");
        }
    }

    private String word(TokenCursor in) throws SQLException {
        return !in.isDone() && tokens.isPlainString(in.at()) ? tokens.string(in.next()) : ClientStatements.name(in);
    }

    private static ClientCharset charset(@Nullable String name) throws SQLException {
        return "DEFAULT".equalsIgnoreCase(name) ? ClientCharset.UTF8MB4 : ClientCharset.named(String.valueOf(name));
    }

    private static long rowLimit(@Nullable String value) throws SQLException {
        double rows = "DEFAULT".equals(value) ? Double.MAX_VALUE : StatementLimits.number(String.valueOf(value));
        if (rows < 1) {
            throw Errors.refused("sql_select_limit must be at least 1. Use LIMIT 0.");
        }
        return rows > Integer.MAX_VALUE ? 0 : (long) rows;
    }

    private @Nullable String valueOf(SetItem item) throws SQLException {
        String constant = item.constant(tokens);
        if (constant != null) {
            return tokens.is(item.value().from(), "NULL") ? null : constant;
        }
        boolean wasOpen = session.inTransaction();
        try (Outcome outcome = session.active().execute("SELECT " + tokens.text(item.value()), Options.DEFAULT)) {
            Object value = ClientStatements.firstRow(outcome).get(0);
            return value instanceof byte[] bytes ? new String(bytes, UTF_8) : Objects.toString(value, null);
        } finally {
            // Without autocommit the query has begun a transaction, which a SET does not.
            if (!wasOpen && session.inTransaction()) {
                session.active().session().commit();
            }
        }
    }
}
