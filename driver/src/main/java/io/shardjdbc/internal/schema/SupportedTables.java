package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableOptions;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** Refuses a table that the database accepts but the driver could not keep right. */
final class SupportedTables {
    private static final Pattern SEQUENCE = Pattern.compile("(?i)\\bnextval\\(|\\bNEXT VALUE FOR\\b");

    private SupportedTables() {}

    static void require(Table table, Databases databases) throws SQLException {
        require(table, table.model(), databases);
    }

    /** @param source the physical table that the shape was read from */
    static void require(Table table, Shard source, Databases databases) throws SQLException {
        new TableOptions(table).check();
        IndexTables.requireEnforceable(table);
        if (!table.layout().isLocal()) {
            requireOneSequence(table, databases.layout().syntax().has(Feature.AUTO_INCREMENT));
        }
        if (table.isSharded() && databases.layout().has(Feature.DEFAULT_ON_NULL)) {
            requireKeysStoredAsSent(table, source, databases);
        }
        if (!table.config().offload().isEmpty()) {
            requireOffloadedUnread(table, source, databases);
        }
    }

    static boolean holds(Table table, Databases databases) throws SQLException {
        try {
            require(table, databases);
            return true;
        } catch (SQLException e) {
            if (SqlState.isRefusal(e)) {
                return false;
            }
            throw e;
        }
    }

    /** For a table that gets a key which the driver keeps, and then has these foreign keys. */
    static void requireHarmlessTriggers(Table table, List<ForeignKey> ties, Databases databases) throws SQLException {
        for (Inspector.Code code : databases.inspect(table.model().node(), Inspector::code)) {
            String obstacle = code.table().equals(table.model().name())
                    ? new StoredCode(code.text(), databases.layout().syntax()).obstacleAsTrigger(table, ties)
                    : null;
            if (obstacle != null) {
                throw Errors.refused("Cannot add this key while %s has the trigger %s: %s. Drop the trigger first."
                        .formatted(table.name(), code.name(), obstacle));
            }
        }
    }

    private static void requireKeysStoredAsSent(Table table, Shard source, Databases databases) throws SQLException {
        List<Column> kept = new ArrayList<>(List.of(table.key()));
        table.uniqueKeys().stream().filter(table::needsIndexTable).forEach(key -> kept.addAll(key.columns()));
        for (TablePart part : databases.definition(source, false).parts()) {
            if (part.template().contains(" DEFAULT ON NULL") && kept.contains(table.column(part.name()))) {
                throw Errors.refused("%s.%s cannot be DEFAULT ON NULL, since the driver places or finds rows by it."
                                .formatted(table.name(), part.name())
                        + " Use a plain default.");
            }
        }
    }

    /** Sequences are on the default node, and the driver draws from one of them for a table. */
    private static void requireOneSequence(Table table, boolean countersOnly) throws SQLException {
        boolean taken = false;
        for (TableShape.ColumnShape field : table.shape().fields()) {
            boolean sequence = SEQUENCE.matcher(Objects.requireNonNullElse(field.defaultSql(), ""))
                    .find();
            TableShape.IdCounter counter = field.counter();
            boolean drawn = counter != null && !taken && !(sequence && countersOnly);
            if ((sequence || counter != null) && !drawn) {
                throw Errors.refused(
                        ("The column %s.%s cannot take its default from a sequence, which only the default node has."
                                        + " A table may have one AUTO_INCREMENT, serial or identity column;"
                                        + " give other values in the INSERT.")
                                .formatted(table.name(), field.name()));
            }
            taken |= drawn;
        }
    }

    /** The database would see the reference, not the value. */
    private static void requireOffloadedUnread(Table table, Shard source, Databases databases) throws SQLException {
        List<String> expressions = new ArrayList<>();
        table.columns().stream()
                .map(Column::generatedSql)
                .filter(Objects::nonNull)
                .forEach(expressions::add);
        for (TablePart part : databases.definition(source, false).parts()) {
            String sql = part.sql("", "");
            // MariaDB keeps a column's check with the column, and gives one to every JSON column.
            if (sql.contains(" CHECK (") && !sql.contains(" CHECK (json_valid(")) {
                expressions.add(sql.substring(sql.indexOf(" CHECK (")));
            }
        }
        for (String expression : expressions) {
            Tokens tokens = Tokens.of(expression, databases.layout().syntax());
            for (String column : table.config().offload()) {
                if (tokens.names(tokens.all()).anyMatch(column::equalsIgnoreCase)) {
                    throw Errors.configuration(
                            "A check or a generated column of %s reads %s, whose values are offloaded."
                                            .formatted(table.name(), column)
                                    + " Take the column out of offload.");
                }
            }
        }
    }
}
