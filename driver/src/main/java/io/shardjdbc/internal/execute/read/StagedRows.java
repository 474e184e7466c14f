package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.dialect.staging.StagingDialect.Field;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.rows.ValueFile;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A stage's fetched rows, with fields that are known to hold them. The length that a server declares for an expression
 * can be less than its values', so it is the values that decide.
 */
record StagedRows(StagingDialect staging, Stage stage, List<Field> fields, ValueFile rows) {
    static StagedRows of(StatementRun run, Stage stage, FetchedRows fetched) throws SQLException {
        StagingDialect staging = run.cluster.staging;
        List<ColumnType> types = new ArrayList<>(fetched.types);
        int[] computed = IntStream.range(0, types.size())
                .filter(i -> stage.fields().get(i).type() == null)
                .toArray();
        if (computed.length > 0) {
            FetchedRows.inPages(fetched.rows, page -> {
                for (@Nullable Object[] row : page) {
                    for (int i : computed) {
                        Object value = row[i];
                        types.set(i, value == null ? types.get(i) : staging.holding(types.get(i), value));
                    }
                }
            });
        }
        List<Field> fields = new ArrayList<>();
        for (Stage.StageField field : stage.fields()) {
            boolean notNull = isRequiredDate(stage, field) && testsForNull(run.tokens);
            fields.add(new Field(field.name(), types.get(fields.size()), notNull));
        }
        return new StagedRows(staging, stage, fields, fetched.rows);
    }

    /** MySQL's IS NULL finds a zero date only in a column that is NOT NULL. A block's own joins, or its having no rows, may have added NULLs. */
    private static boolean isRequiredDate(Stage stage, Stage.StageField field) {
        Ref origin = stage.isReduced()
                        && (stage.givesOneRow() || stage.slice().tables().size() > 1)
                ? null
                : field.origin();
        Column column = origin == null ? null : origin.source().table().column(origin.column());
        return column != null && !column.nullable() && column.type().kind().isDated();
    }

    private static boolean testsForNull(Tokens tokens) {
        return IntStream.range(0, tokens.size())
                .anyMatch(at -> tokens.are(at, "IS", "NULL") || tokens.is(at, "ISNULL"));
    }

    List<Field> indexed() {
        return IntStream.range(0, fields.size())
                .filter(i -> stage.fields().get(i).joined())
                .mapToObj(fields::get)
                .toList();
    }

    /** Whether the rows can be a part of the statement, their number aside. */
    boolean fitInline(boolean atNeed) throws SQLException {
        if (!stage.primaryKey().isEmpty()
                || !fields.stream()
                        .map(Field::type)
                        .allMatch(atNeed ? staging::fitsInlineAtNeed : staging::fitsInline)) {
            return false;
        }
        int[] dated = IntStream.range(0, fields.size())
                .filter(i -> fields.get(i).type().kind().isDated())
                .toArray();
        if (dated.length == 0) {
            return true;
        }
        ValueFile.Reader reader = rows.reader();
        for (@Nullable Object[] row = reader.next(); row != null; row = reader.next()) {
            for (int i : dated) {
                if (row[i] instanceof String date && !staging.keepsDateInline(fields.get(i), date)) {
                    return false;
                }
            }
        }
        return true;
    }

    void addInline(Sql sql, boolean amongMany) throws SQLException {
        List<@Nullable Object[]> all = new ArrayList<>();
        FetchedRows.inPages(rows, all::addAll);
        Workspace.add(amongMany ? staging.inlineAmongMany(fields, all) : staging.inline(fields, all), sql.add("("));
        sql.add(")");
    }
}
