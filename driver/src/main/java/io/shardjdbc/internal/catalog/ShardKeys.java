package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rules.CalendarRule;
import io.shardjdbc.internal.rules.HourRule;
import io.shardjdbc.internal.rules.ModRule;
import io.shardjdbc.internal.rules.RangeRule;
import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.TextFold;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Matches a table's rule with its key column, and refuses a column by which rows could not be found again. */
final class ShardKeys {
    private static final Set<Kind> NUMBERS = EnumSet.of(Kind.INTEGER, Kind.DECIMAL, Kind.TEXT);
    private static final Set<Kind> DATES = EnumSet.of(Kind.DATE, Kind.DATETIME, Kind.INSTANT, Kind.TEXT);
    private static final Set<Kind> EXACT =
            EnumSet.complementOf(EnumSet.of(Kind.FLOAT, Kind.DOUBLE, Kind.TIME, Kind.JSON, Kind.BIT, Kind.OTHER));

    private ShardKeys() {}

    /** Null for a table that is not sharded. */
    static Table.@Nullable Sharding sharding(TableLayout table, TableShape shape, List<Column> columns, Syntax syntax)
            throws SQLException {
        if (!(table.config().placement() instanceof TablePlacement.Sharded sharded)) {
            return null;
        }
        Column key = Table.findConfigured(columns, sharded.key(), syntax);
        if (key == null) {
            throw Errors.configuration("The table %s is sharded by %s, but has no such column. Its columns are: %s."
                    .formatted(table.name(), sharded.key(), Each.join(columns, ", ", Column::name)));
        }
        String subject = "The shard key %s.%s ".formatted(table.name(), key.name());
        if (key.generatedSql() != null || key.onUpdateSql() != null) {
            throw Errors.configuration(
                    subject + "is computed by the database, which would leave rows in the wrong shard"
                            + " when it changes. Shard by a column that statements assign.");
        }
        Rule rule = sharded.rule();
        requireType(subject, rule, key.type());
        if (rule.foldsText() && (key.type().kind() == Kind.TEXT || key.type().kind() == Kind.ENUM)) {
            rule = folded(subject, rule, shape.fields().get(key.position()), syntax);
        }
        return new Table.Sharding(key, rule);
    }

    private static void requireType(String subject, Rule rule, ColumnType type) throws SQLException {
        boolean numbers = rule instanceof ModRule || rule instanceof RangeRule;
        boolean dates = rule instanceof CalendarRule || rule instanceof HourRule;
        boolean whole = NUMBERS.contains(type.kind()) && type.scale() <= 0;
        String needed = null;
        if (numbers && !whole) {
            needed = "whole numbers";
        } else if (dates && !DATES.contains(type.kind()) && !(rule instanceof HourRule && whole)) {
            needed = "dates or timestamps";
        } else if (!EXACT.contains(type.kind())) {
            needed = "exact numbers, text, bytes, UUIDs or dates";
        }
        if (needed != null) {
            throw Errors.configuration(subject
                    + "has the type %s, but its rule places %s. Change the type or the rule."
                            .formatted(type.sql(), needed));
        }
    }

    private static Rule folded(String subject, Rule rule, TableShape.ColumnShape key, Syntax syntax)
            throws SQLException {
        String collation = Objects.requireNonNullElse(key.type().collation(), "of the database");
        Optional<TextFold> fold = SchemaDialect.of(syntax.dialect()).textFold(collation, key.customEquality());
        if (fold.isEmpty()) {
            throw Errors.configuration(subject + "has the collation " + collation + ", under which equal texts could be"
                    + " sent to different shards. Use a general, Unicode or binary collation,"
                    + " or set exact: true in the rule.");
        }
        try {
            return rule.folding(fold.get());
        } catch (IllegalArgumentException e) {
            throw Errors.configuration(subject + "does not fit its rule: " + e.getMessage(), e);
        }
    }
}
