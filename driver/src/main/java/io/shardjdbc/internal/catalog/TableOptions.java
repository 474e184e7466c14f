package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rules.RuleKeys;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** Checks a table's configured options against the columns that it has. */
public record TableOptions(Table table) {
    private static final Set<String> BOOLEANS = Set.of("true", "false", "0", "1");
    private static final Set<Kind> OFFLOADED = Set.of(Kind.TEXT, Kind.BINARY, Kind.JSON);
    private static final Pattern FIXED_WIDTH = Pattern.compile("(?i)(char|character|bpchar|binary)(\\(\\d+\\))?");

    /** What stands in the column for an offloaded value. */
    private static final int REFERENCE_LENGTH = 50;

    public void check() throws SQLException {
        TableConfig config = table.config();
        if (config.softDelete() != null) {
            Column column = assigned("soft-delete", config.softDelete().column());
            requireValue("soft-delete", column, config.softDelete().deleted().toString());
        }
        if (config.version() != null) {
            Column column = assigned("version", config.version());
            ColumnType type = column.type();
            if (type.kind() != Kind.INTEGER && type.kind() != Kind.DECIMAL) {
                throw wrong("version", "needs a number, but " + column.name() + " is " + type.sql());
            }
        }
        if (config.states() != null) {
            Column column = assigned("states", config.states().column());
            for (Map.Entry<String, List<String>> from :
                    config.states().transitions().entrySet()) {
                requireValue("states", column, from.getKey());
                for (String to : from.getValue()) {
                    requireValue("states", column, to);
                }
            }
        }
        for (String name : Objects.requireNonNullElse(config.counters(), List.<String>of())) {
            column("counters", name);
        }
        for (String name : config.offload()) {
            requireOffloadable(assigned("offload", name));
        }
    }

    private Column column(String option, String name) throws SQLException {
        Column column = table.configuredColumn(name);
        if (column == null) {
            List<String> names = table.columns().stream().map(Column::name).toList();
            throw wrong(option, "names the column " + name + ", which is not one of " + String.join(", ", names));
        }
        return column;
    }

    /** A column that the driver itself writes. */
    private Column assigned(String option, String name) throws SQLException {
        Column column = column(option, name);
        if (column.generatedSql() != null) {
            throw wrong(option, "names the generated column " + name);
        }
        if (!option.equals("states") && table.isSharded() && column.equals(table.key())) {
            throw wrong(option, "names the shard key " + name);
        }
        return column;
    }

    private void requireValue(String option, Column column, String value) throws SQLException {
        if (!canHold(column.type(), value)) {
            throw wrong(
                    option,
                    "lists '%s', which the column %s of type %s cannot hold"
                            .formatted(value, column.name(), column.type().sql()));
        }
    }

    private static boolean canHold(ColumnType type, String value) {
        String lowerCase = value.toLowerCase(Locale.ROOT);
        BigInteger number = RuleKeys.integer(value);
        long bits = type.length() * Byte.SIZE;
        return switch (type.kind()) {
            case BOOLEAN -> BOOLEANS.contains(lowerCase);
            case INTEGER ->
                number == null
                        ? BOOLEANS.contains(lowerCase)
                        : type.unsigned()
                                ? number.signum() >= 0 && number.bitLength() <= bits
                                : number.bitLength() < bits;
            case TEXT -> type.length() == 0 || value.codePointCount(0, value.length()) <= type.length();
            // Where the type is known by a name, its labels are not spelt out.
            case ENUM ->
                !type.sql().contains("('")
                        || type.sql().toLowerCase(Locale.ROOT).contains("'" + lowerCase.replace("'", "''") + "'");
            default -> true;
        };
    }

    private void requireOffloadable(Column column) throws SQLException {
        ColumnType type = column.type();
        if (!OFFLOADED.contains(type.kind())) {
            throw wrong("offload", "takes text, binary and JSON columns, but " + column.name() + " is " + type.sql());
        }
        if ((type.length() > 0 && type.length() < REFERENCE_LENGTH)
                || FIXED_WIDTH.matcher(type.sql()).matches()) {
            throw wrong(
                    "offload",
                    "needs a varying width of at least %d, but %s is %s"
                            .formatted(REFERENCE_LENGTH, column.name(), type.sql()));
        }
        if (table.hasTriggers()) {
            throw wrong("offload", "cannot be used beside triggers, which would see references for values");
        }
        if (table.foreignKeys().stream().anyMatch(key -> key.childColumns().contains(column.name()))) {
            throw wrong("offload", "names " + column.name() + ", which is part of a foreign key");
        }
        if (table.shape().indexes().stream().anyMatch(index -> index.mentioned().contains(column.name()))) {
            throw wrong("offload", "names the indexed column " + column.name() + ", whose index would be useless");
        }
    }

    private SQLException wrong(String option, String what) {
        return Errors.configuration(
                "The option %s of table %s %s. Change the option or the table.".formatted(option, table.name(), what));
    }
}
