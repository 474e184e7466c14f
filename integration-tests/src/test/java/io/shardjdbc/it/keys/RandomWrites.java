package io.shardjdbc.it.keys;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.it.differential.Step;
import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Fixture;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;

/** Runs seeded writes over so few values that keys keep colliding, and compares each outcome with the plain one. */
final class RandomWrites {
    private static final int STEPS = Integer.getInteger("random.statements", 100);
    private static final int VALUES = 7;
    private static final Pattern HOLE = Pattern.compile("'#'|#");

    private RandomWrites() {}

    /** In a statement, {@code #} stands for a small number, which is written into the text or bound. */
    static void compare(Fixture db, List<String> writes, List<String> reads) throws SQLException {
        Random random = new Random(Long.getLong("random.seed", 21));
        int succeeded = 0;
        for (int i = 0; i < STEPS; i++) {
            boolean bind = random.nextBoolean();
            Step write = fill(writes.get(random.nextInt(writes.size())), random);
            Answer expected = write.run(db.plain(), bind);
            succeeded += expected.failure() == null ? 1 : 0;
            assertThat(write.run(db.sharded(), bind).differenceFrom(expected))
                    .as("step %d, bound %s: %s", i, bind, write)
                    .isEmpty();
            for (String template : reads) {
                Step read = fill(template, random);
                assertThat(read.run(db.sharded(), bind).differenceFrom(read.run(db.plain(), bind)))
                        .as("%s after step %d, bound %s: %s", read, i, bind, write)
                        .isEmpty();
            }
        }
        assertThat(succeeded).as("writes that succeed").isBetween(STEPS / 4, STEPS - STEPS / 20);
    }

    private static Step fill(String template, Random random) {
        return Step.parse(HOLE.matcher(template)
                .replaceAll(hole -> "?[" + hole.group().replace("#", String.valueOf(random.nextInt(VALUES))) + "]"));
    }
}
