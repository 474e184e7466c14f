package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.rows.Binding;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One row on its way into a table. */
public final class NewRow {
    /** The execution whose parameters its expressions use. */
    public final StatementRun run;

    /** As the user wrote it; empty for a row that the database worked out. */
    public final List<Insertion.Given> given;

    /** For each of the plan's columns, a value to send in place of what was written. */
    public final @Nullable Binding[] supplied;

    /** The values that the driver needs, by the column's position in the table. */
    public final @Nullable Binding[] image;

    public int shard;
    public boolean drewId;

    public NewRow(StatementRun run, Insertion plan, List<Insertion.Given> given) {
        this.run = run;
        this.given = given;
        this.supplied = new Binding[plan.columns().size()];
        this.image = new Binding[plan.target().table().columns().size()];
    }

    public void supply(Insertion plan, int column, Binding value) {
        supplied[column] = value;
        image[plan.columns().get(column).position()] = value;
    }

    /** A text with its values. */
    @SuppressWarnings("ArrayRecordComponent") // A batch makes one for each row, and the array is the user's own.
    public record Statement(String text, Binding[] bindings) {}

    /** The statement that inserts only this row. One that is all of the user's statement is rendered once per shard. */
    public Statement insertAlone(Insertion plan, Placement place) throws SQLException {
        boolean asWritten = !given.isEmpty() && plan.rows().size() == 1;
        for (int i = 0; asWritten && i < supplied.length; i++) {
            asWritten = supplied[i] == null;
        }
        String kept = asWritten ? run.keptText(place) : null;
        if (kept != null) {
            return new Statement(kept, run.parameters);
        }
        Sql sql = insert(plan, List.of(this), place);
        if (asWritten && sql.takesParametersInOrder(run)) {
            run.keepText(place, sql.text());
        }
        return new Statement(sql.text(), sql.bindings());
    }

    /** The statement that inserts the rows into the table that {@code names} gives. */
    public static Sql insert(Insertion plan, List<NewRow> rows, Sql.Filler names) throws SQLException {
        StatementRun first = rows.get(0).run;
        Sql sql = new Sql()
                .add(plan.head(), first, names)
                .add(plan.options(), first, names)
                .add(" VALUES ");
        for (int n = 0; n < rows.size(); n++) {
            NewRow row = rows.get(n);
            sql.add(n == 0 ? "(" : ", (");
            for (int i = 0; i < plan.sent(); i++) {
                Binding value = row.supplied[i];
                if (value != null) {
                    sql.separate(i, ", ").value(value);
                } else {
                    sql.separate(i, ",")
                            .add(
                                    row.given.isEmpty()
                                            ? Insertion.Given.DEFAULT.sql()
                                            : row.given.get(i).sql(),
                                    row.run,
                                    names);
                }
            }
            sql.add(")");
        }
        return sql.add(plan.tail(), first, names);
    }
}
