package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.ColumnType;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a physical table or view means for the rows in it: its columns and indexes.
 *
 * @param triggers the events that fire one. MySQL shows none to an account without the right to make them.
 * @param rowSecurity policies decide which rows an account sees
 */
public record TableShape(
        boolean view, Set<Event> triggers, boolean rowSecurity, List<ColumnShape> fields, List<Index> indexes) {
    /** What can fire a trigger. */
    public enum Event {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE;

        /** The events that are named anywhere in the texts. */
        public static Set<Event> namedIn(List<String> texts) {
            return Stream.of(values())
                    .filter(event -> texts.stream().anyMatch(text -> text.contains(event.name())))
                    .collect(Collectors.toUnmodifiableSet());
        }
    }

    /**
     * A column.
     *
     * @param customEquality its collation calls texts equal in ways that no fold is known to follow
     */
    public record ColumnShape(
            String name,
            ColumnType type,
            boolean nullable,
            @Nullable String defaultSql,
            @Nullable String generatedSql,
            @Nullable String onUpdateSql,
            boolean invisible,
            boolean customEquality,
            @Nullable IdCounter counter) {}

    /**
     * What numbers a column's rows.
     *
     * @param sequence the quoted name of the sequence, where the database shows one
     * @param ownName the sequence's bare name, if it belongs to the column
     */
    public record IdCounter(
            boolean always,
            @Nullable String sequence,
            @Nullable String ownName,
            long start,
            long increment) {
        static IdCounter of(@Nullable String sequence) {
            return new IdCounter(false, sequence, null, 1, 1);
        }
    }

    /**
     * An index, or the constraint that it serves.
     *
     * @param columns those that it compares whole and for equality
     * @param mentioned those that it uses in any way
     * @param plain it has nothing else: no prefix, expression, condition or deferral
     * @param formula set for a unique one that is not plain, unless it is deferrable or an exclusion
     */
    public record Index(
            String name,
            List<String> columns,
            List<String> mentioned,
            boolean unique,
            boolean primary,
            boolean plain,
            @Nullable KeyFormula formula) {}
}
