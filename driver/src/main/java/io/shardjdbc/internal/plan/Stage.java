package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Rows that are fetched from shards to take the place of a table, a join or a block. Only planning changes it. */
public final class Stage {
    /**
     * One column of the staged rows.
     *
     * @param name its quoted name in the staged rows
     * @param type null if the database has to be asked
     * @param origin the column that it is, if it has every value of it that matters
     * @param joined whether the statement looks rows up by it
     */
    public record StageField(
            String name,
            Template expression,
            @Nullable ColumnType type,
            @Nullable Ref origin,
            boolean joined) {}

    /** A field of another stage that has every value of {@code column} which matters here. */
    public record Feed(Stage from, int field, Ref column, Template expression) {}

    public enum StageRole {
        STAGED,
        /** Not sharded: it can be read in place if the statement runs on a node that has it. */
        WHOLE,
        /** The rows that a write may change, with all their columns. */
        TARGET
    }

    final Slice slice;
    final StageRole role;
    final List<StageField> fields = new ArrayList<>();
    final List<Feed> feeds = new ArrayList<>();
    final List<OffloadedUse.Position> filledIn = new ArrayList<>();
    final List<String> primaryKey = new ArrayList<>();
    boolean distinct;
    boolean nested;

    boolean reduced;
    boolean oneRow;
    boolean filtered;
    boolean rescanned;
    boolean fixedTypes = true;
    int selectivity;
    Template from = Template.EMPTY;
    Template rest = Template.EMPTY;
    Template order = Template.EMPTY;
    Tail.@Nullable Limit limit;
    Template lock = Template.EMPTY;

    Stage(Slice slice, StageRole role) {
        this.slice = slice;
        this.role = role;
    }

    /** The label of a field in the query that fetches it. */
    public static String label(int field) {
        return "shard_c" + (field + 1);
    }

    /** Adds a field that is named by its label, and returns its position. */
    int add(Template expression, @Nullable ColumnType type) {
        return add(expression, type, null);
    }

    int add(Template expression, @Nullable ColumnType type, @Nullable Ref origin) {
        fields.add(new StageField(label(fields.size()), expression, type, origin, false));
        return fields.size() - 1;
    }

    /** Adds a field whose value does not matter. */
    int addPlaceholder() {
        return add(Template.of("1"), new ColumnType(ColumnType.Kind.INTEGER, "INTEGER", 4, 0, false, null, null));
    }

    public Slice slice() {
        return slice;
    }

    public StageRole role() {
        return role;
    }

    public List<StageField> fields() {
        return fields;
    }

    public List<Feed> feeds() {
        return feeds;
    }

    /** The offloaded fields whose references must be replaced by their values once they are fetched. */
    public List<OffloadedUse.Position> filledIn() {
        return filledIn;
    }

    /** The names of the fields that must be declared a primary key for the statement to be valid; usually none. */
    public List<String> primaryKey() {
        return primaryKey;
    }

    public boolean isDistinct() {
        return distinct;
    }

    /** Whether later clauses refer to the fields by label, so that converting them must wait for an outer query. */
    public boolean isNested() {
        return nested;
    }

    /** Whether it stands for a whole block, not for tables in one. */
    public boolean isReduced() {
        return reduced;
    }

    /** Whether each shard answers with a single row of aggregates. */
    public boolean givesOneRow() {
        return oneRow;
    }

    /** Whether the fields' types are the same whatever is bound. */
    public boolean hasFixedTypes() {
        return fixedTypes;
    }

    /** Whether a condition or a limit of its own leaves out some rows. */
    public boolean isFiltered() {
        return filtered || limit != null;
    }

    /** Whether the statement may read its rows again for each row of another. */
    public boolean isRescanned() {
        return rescanned;
    }

    /** Higher for conditions that are likely to leave few rows; 0 for none. */
    public int selectivity() {
        return selectivity;
    }

    /** FROM and WHERE. A stage with feeds ends in a condition, to which more can be added. */
    public Template from() {
        return from;
    }

    /** GROUP BY and HAVING. */
    public Template rest() {
        return rest;
    }

    /** The ORDER BY clause that goes with {@link #limit}. */
    public Template order() {
        return order;
    }

    /** The user's limit, if no shard has to give more rows than its count and offset together. */
    public Tail.@Nullable Limit limit() {
        return limit;
    }

    public Template lock() {
        return lock;
    }

    public String tableNames() {
        return slice.tables().stream()
                .map(Source::table)
                .map(Object::toString)
                .distinct()
                .collect(Collectors.joining(" and "));
    }
}
