package io.shardjdbc.it.random;

import io.shardjdbc.it.differential.Step;
import io.shardjdbc.it.differential.Trial;
import io.shardjdbc.it.differential.Trial.Mode;
import io.shardjdbc.testkit.Engine;
import java.util.ArrayList;
import java.util.List;

/**
 * One random statement, with the choices that made it.
 *
 * @param committedTo the table that it changes for good; null if there is none
 */
record Generated(Trial trial, Table committedTo, Choices choices) {

    static Generated of(Schema schema, Dice dice) {
        boolean bind = dice.chance(50);
        if (!dice.chance(25)) {
            Mode mode = dice.chance(25)
                    ? dice.pick(List.of(Mode.TRANSACTION, Mode.READ_ONLY_TRANSACTION))
                    : Mode.AUTOCOMMIT;
            return new Generated(new Trial(mode, bind, List.of(read(schema, dice, false))), null, dice.made());
        }
        Table table = dice.pick(schema.tables());
        boolean commits = dice.chance(25);
        // H2 takes no write through a view.
        View view = schema.engine() != Engine.H2 && dice.chance(50)
                ? schema.views().stream()
                        .filter(each -> table.equals(each.table()))
                        .findFirst()
                        .orElse(null)
                : null;
        Step write = dice.part("statement", () -> new Writes(new Grammar(schema, dice), table, view).any());
        List<Step> steps = new ArrayList<>(List.of(write));
        for (String probe : probes(schema, table, dice)) {
            steps.add(new Step(probe, false, write.folded()));
        }
        // A read's total order relies on ids that differ, which only a key on the id alone keeps so.
        boolean idsDiffer = table.primaryKey().equals("id") || write.sql().startsWith("DELETE");
        if (dice.chance(50) && idsDiffer) {
            steps.add(read(schema, dice, write.folded()));
        }
        Trial trial = new Trial(commits ? Mode.AUTOCOMMIT : Mode.TRANSACTION, bind, steps);
        return new Generated(trial, commits ? table : null, dice.made());
    }

    /** What shrinking reduces. */
    int size() {
        return trial.steps().stream().mapToInt(step -> step.sql().length()).sum()
                + (trial.bind() ? 1 : 0)
                + (trial.mode() == Mode.AUTOCOMMIT && committedTo == null ? 0 : 1);
    }

    private static Step read(Schema schema, Dice dice, boolean folded) {
        return dice.part("read", () -> {
            Grammar grammar = new Grammar(schema, dice);
            Query query = grammar.queries.statement();
            Step step = grammar.step(query.sql(), query.ordered());
            return new Step(step.sql(), step.ordered(), step.folded() || folded);
        });
    }

    /** Reads that notice a row on the wrong shard, a stale index entry, or a copy that was not changed. */
    private static List<String> probes(Schema schema, Table table, Dice dice) {
        String all = "SELECT * FROM " + table.name();
        List<String> keys = table.key().type().literals(schema.engine());
        List<String> probes = new ArrayList<>(List.of(all));
        probes.addAll(dice.several(
                "key probe", 0, 4, () -> all + " WHERE " + table.key().name() + " = " + dice.pick(keys)));
        probes.addAll(dice.several(
                "id probe", 0, 2, () -> all + " WHERE id = " + dice.pick("0", "3", "4", "20", "21", "53", "104")));
        if (table.isBroadcast() && dice.chance(70)) {
            probes.add(
                    "SELECT s.id, b.* FROM " + schema.tables().get(0).name() + " s CROSS JOIN " + table.name() + " b");
        }
        return probes;
    }
}
