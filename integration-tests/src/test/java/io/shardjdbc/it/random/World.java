package io.shardjdbc.it.random;

import io.shardjdbc.it.differential.Step;
import io.shardjdbc.it.differential.Trial;
import io.shardjdbc.it.differential.Verdict;
import io.shardjdbc.it.differential.Verdict.Kind;
import io.shardjdbc.it.random.Schema.Row;
import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A random schema set up on a sharded and a plain database. Every statement finds the same rows. */
final class World implements AutoCloseable {
    private static final int MOST_SHRINKING_RUNS = 300;

    /** Among the rows' own, so that some drawn ids are duplicates and most are not. */
    private static final int RESTARTED_ID = 11;

    private final Schema schema;
    private final Fixture db;
    private List<Row> rows;

    World(Schema schema) throws SQLException {
        this.schema = schema;
        this.rows = schema.rows();
        this.db = Case.open(schema.engine(), schema.nodes(), Schema.config(schema.tables()), setup(schema.tables()));
        for (View view : List.copyOf(schema.views())) {
            if (Answer.of(db.plain(), view.create()).failure() == null) {
                Sql.execute(db.sharded(), view.create());
            } else {
                schema.views().remove(view);
            }
        }
    }

    Verdict run(Generated statement) throws SQLException {
        Verdict verdict = statement.trial().run(db);
        if (statement.committedTo() != null) {
            reload(List.of(statement.committedTo()));
        }
        if (verdict.kind() != Kind.SAME) {
            alignIds();
        }
        List<Step> steps = statement.trial().steps();
        boolean unsettled = verdict.kind() == Kind.WRONG_ANSWER
                && steps.size() == 1
                && SecondOpinion.sidesWithDriver(
                        db, schema.tables(), steps.get(0), statement.trial().bind());
        return unsettled ? new Verdict(Kind.UNSETTLED, "", verdict.detail()) : verdict;
    }

    /** The simplest statement, and then the fewest rows, that still differ in the same way, as the text of a case. */
    String shrink(Generated failing, Verdict verdict) throws SQLException {
        Generated smallest = shrinkStatement(failing, verdict.signature());
        Trial trial = smallest.trial();
        StringBuilder text = new StringBuilder(trial.steps().toString());
        List<String> views = new ArrayList<>();
        for (int i = schema.views().size() - 1; i >= 0; i--) {
            View view = schema.views().get(i);
            if (text.indexOf(view.name()) >= 0) {
                views.add(0, view.create());
                text.append(view.create());
            }
        }
        List<Table> tables = schema.tables().stream()
                .filter(table -> text.indexOf(table.name()) >= 0)
                .toList();
        shrinkRows(smallest, tables, verdict.signature());
        String detail = run(smallest).detail();
        List<String> setup = setup(tables);
        setup.addAll(views);
        Case shrunk = new Case(schema.engine(), schema.nodes(), Schema.config(tables), setup, trial);
        rows = schema.rows();
        reload(tables);
        return shrunk + "\n# "
                + (detail.isEmpty() ? "Not every time: " + verdict.detail() : detail).replace("\n", "\n# ");
    }

    @Override
    public void close() throws SQLException {
        db.close();
    }

    private Generated shrinkStatement(Generated failing, String signature) throws SQLException {
        Generated smallest = failing;
        int runs = 0;
        for (boolean shrank = true; shrank; ) {
            shrank = false;
            List<Choices> variants = smallest.choices().simpler();
            for (int i = 0; i < variants.size() && runs < MOST_SHRINKING_RUNS; i++) {
                Generated candidate = Generated.of(schema, Dice.replaying(variants.get(i)));
                if (candidate.size() < smallest.size()) {
                    runs++;
                    if (run(candidate).signature().equals(signature)) {
                        smallest = candidate;
                        variants = smallest.choices().simpler();
                        shrank = true;
                    }
                }
            }
        }
        return smallest;
    }

    private void shrinkRows(Generated statement, List<Table> tables, String signature) throws SQLException {
        rows = rowsOf(tables);
        for (int chunk = 16; chunk > 0; chunk /= 2) {
            for (int from = 0; from < rows.size(); ) {
                List<Row> before = rows;
                rows = new ArrayList<>(before);
                rows.subList(from, Math.min(from + chunk, rows.size())).clear();
                reload(tables);
                if (!run(statement).signature().equals(signature)) {
                    rows = before;
                    from += chunk;
                }
            }
        }
        reload(tables);
    }

    /**
     * How many ids a statement that fails has used up is open: one database stops at the row that fails, while the driver
     * draws for all rows at once. So after one, both sequences start afresh.
     */
    private void alignIds() throws SQLException {
        for (Table table : schema.tables()) {
            if (table.id().isIdentity()) {
                db.both("ALTER TABLE " + table.name() + " ALTER id RESTART WITH " + RESTARTED_ID);
            }
        }
    }

    private void reload(List<Table> tables) throws SQLException {
        for (Table table : tables) {
            db.both((table.deletesSoftly() ? "TRUNCATE TABLE " : "DELETE FROM ") + table.name());
        }
        db.both(Schema.insert(rowsOf(tables)).toArray(String[]::new));
    }

    private List<String> setup(List<Table> tables) {
        List<String> statements = new ArrayList<>(schema.create(tables));
        statements.addAll(Schema.insert(rowsOf(tables)));
        return statements;
    }

    private List<Row> rowsOf(List<Table> tables) {
        return rows.stream().filter(row -> tables.contains(row.table())).toList();
    }
}
