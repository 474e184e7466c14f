package io.shardjdbc.internal.server.session;

import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.server.protocol.Capabilities;
import io.shardjdbc.internal.server.protocol.ClientCharset;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Runs LOAD DATA LOCAL as inserts of the client's own, all in one transaction. As in MySQL, LOCAL implies IGNORE. */
final class LoadData {
    private static final int BATCH_CHARACTERS = 1 << 18;
    private static final String SAVEPOINT = "SAVEPOINT shard_load";

    private final ClientStatements statements;
    private final ClientSession session;
    private final LoadClauses load;
    private final Tokens tokens;

    /** The columns, quoted, and the variables that a line's fields go to. */
    private final List<String> targets = new ArrayList<>();

    private long count;
    private @Nullable SQLWarning warnings;

    LoadData(ClientStatements statements, LoadClauses load) {
        this.statements = statements;
        this.session = statements.session();
        this.load = load;
        this.tokens = load.tokens();
    }

    Outcome run(ClientStatements.ClientFiles files) throws SQLException, IOException {
        if (!session.peer().capabilities().has(Capabilities.LOCAL_FILES)) {
            throw ServerError.LOCAL_FILES_OFF.of(
                    "The client has not allowed LOAD DATA LOCAL. Connect with local-infile turned on.");
        }
        readTargets();
        String name = load.charset() != null
                ? load.charset()
                : String.valueOf(statements.values("@@character_set_database").get(0));
        ClientCharset charset = ClientCharset.named(name);
        boolean nested = session.active().session().inTransaction();
        run(nested ? SAVEPOINT : "BEGIN");
        try (InputStream file = files.open(load.file())) {
            insertAll(
                    new DelimitedRows(
                            file, load.delimiters(), charset, session.peer().maxPacket()),
                    charset);
        } catch (SQLException | IOException | RuntimeException e) {
            undo(nested, e);
            throw e;
        }
        run(nested ? "RELEASE " + SAVEPOINT : "COMMIT");
        return Outcome.count(count).withWarnings(warnings);
    }

    private void run(String control) throws SQLException {
        session.active().execute(control, Options.DEFAULT).close();
    }

    private void undo(boolean nested, Exception cause) {
        try {
            run(nested ? "ROLLBACK TO " + SAVEPOINT : "ROLLBACK");
        } catch (SQLException wholeTransactionIsGone) {
            cause.addSuppressed(wholeTransactionIsGone);
        }
    }

    /** Also fails for a table that the user cannot see, before the file is sent. */
    private void readTargets() throws SQLException, IOException {
        try (Outcome columns = statements.run("SHOW COLUMNS FROM " + load.table())) {
            Cursor rows = Objects.requireNonNull(columns.rows());
            while (load.targets().isEmpty() && rows.next()) {
                if (!String.valueOf(rows.row().getString("Extra")).contains("INVISIBLE")) {
                    targets.add(tokens.syntax().quote(rows.row().getString("Field")));
                }
            }
        }
        load.targets().forEach(target -> targets.add(target(target)));
    }

    private String target(int token) {
        return (tokens.isName(token) ? tokens.syntax().quote(tokens.name(token)) : tokens.text(token))
                .toLowerCase(Locale.ROOT);
    }

    private void insertAll(DelimitedRows rows, ClientCharset charset) throws SQLException, IOException {
        for (long left = load.skippedLines(); left > 0 && rows.skipLine(); ) {
            left--;
        }
        StringJoiner batch = new StringJoiner(", ");
        Collection<String> columns = List.of();
        for (List<@Nullable String> fields = rows.next(); fields != null; fields = rows.next()) {
            Map<String, String> row = row(fields, charset);
            columns = row.keySet();
            batch.add("(" + String.join(", ", row.values()) + ")");
            if (batch.length() >= BATCH_CHARACTERS) {
                insert(columns, batch);
                batch = new StringJoiner(", ");
            }
        }
        if (batch.length() > 0) {
            insert(columns, batch);
        }
    }

    /** By column, its value as SQL. */
    private Map<String, String> row(List<@Nullable String> fields, ClientCharset charset) throws SQLException {
        Map<String, String> values = new LinkedHashMap<>();
        long assigned = 0;
        for (int i = 0; i < targets.size(); i++) {
            String absent = targets.get(i).startsWith("@") ? "NULL" : "DEFAULT";
            values.put(
                    targets.get(i).toLowerCase(Locale.ROOT),
                    i < fields.size() ? literal(fields.get(i), charset) : absent);
        }
        for (Span assignment : load.assignments()) {
            StringBuilder value = new StringBuilder();
            for (int at = assignment.from() + 2; at < assignment.to(); at++) {
                String field = tokens.is(at + 1, "(") ? null : values.get(target(at));
                boolean known = field != null
                        && !field.equals("DEFAULT")
                        && (tokens.isName(at) || tokens.is(at, TokenKind.VARIABLE));
                value.append(tokens.start(at) > tokens.end(at - 1) ? " " : "")
                        .append(known ? "(" + field + ")" : tokens.text(at));
                if (assigned + value.length() > Tokens.MAX_LENGTH) {
                    throw Errors.limit("With a row's fields in it, the SET clause is longer than " + Tokens.MAX_LENGTH
                            + " characters.");
                }
            }
            assigned += value.length();
            values.put(target(assignment.from()), value.toString());
        }
        values.keySet().removeIf(target -> target.startsWith("@"));
        return values;
    }

    private String literal(@Nullable String field, ClientCharset charset) {
        if (field == null) {
            return "NULL";
        }
        // A plain literal would be taken to be in the client's character set, which need not be the file's.
        boolean plain = !charset.changesInUtf8(field) && !session.charset.changesInUtf8(field);
        return plain ? Literals.string(field, tokens.syntax()) : charset.literal(field);
    }

    private void insert(Collection<String> columns, StringJoiner rows) throws SQLException, IOException {
        String verb = load.replaces() ? "REPLACE" : "INSERT IGNORE";
        try (Outcome outcome = statements.run(
                verb + " INTO " + load.table() + " (" + String.join(", ", columns) + ") VALUES " + rows)) {
            count += outcome.updateCount();
            warnings = warnings == null ? outcome.warnings() : warnings;
        }
    }
}
