package io.shardjdbc.it.random;

import io.shardjdbc.it.differential.Step;
import io.shardjdbc.it.differential.Trial;
import io.shardjdbc.it.differential.Trial.Mode;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.Server;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** All that is needed to see one difference again, in a text form that {@link KeptCasesTest} reads. */
record Case(Engine engine, int nodes, String config, List<String> setup, Trial trial) {
    static final String RANGES_FILE = "ranges.txt";
    static final String SECOND_SCHEMA = "second_schema";

    private static final String COMPARE = "-- compare: ";

    static Fixture open(Engine engine, int nodes, String config, List<String> setup) throws SQLException {
        Fixture db = Fixture.builder(engine)
                .nodes(nodes)
                .yaml(config.contains("cache:") ? config + "\nredis: {url: '" + RedisServer.sharedUrl() + "'}" : config)
                .file(RANGES_FILE, "0-2=0\n3-4=1\n5-1K=2\n")
                .create();
        try {
            if (!engine.isMySqlFamily()) {
                db.administer("CREATE SCHEMA %s AUTHORIZATION %s".formatted(SECOND_SCHEMA, Server.USER));
            }
            db.both(setup.toArray(String[]::new));
            return db;
        } catch (SQLException | RuntimeException e) {
            db.close();
            throw new SQLException("Could not set up\n" + config + "\n" + String.join("\n", setup), e);
        }
    }

    /** Lines that start with {@code #} are comments. */
    static Case parse(String text) {
        List<String> lines = text.lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .toList();
        String[] heading = lines.get(0).split(" ", 5);
        int compare = 1;
        while (!lines.get(compare).startsWith(COMPARE)) {
            compare++;
        }
        String[] how = lines.get(compare).substring(COMPARE.length()).split(", ", -1);
        List<Step> steps = lines.subList(compare + 1, lines.size()).stream()
                .map(Step::parse)
                .toList();
        return new Case(
                Engine.valueOf(heading[1]),
                Integer.parseInt(heading[2]),
                heading[4],
                lines.subList(1, compare),
                new Trial(Mode.valueOf(how[0]), how[1].equals("bound"), steps));
    }

    @Override
    public String toString() {
        List<String> lines = new ArrayList<>(List.of("-- " + engine + " " + nodes + " nodes, " + config));
        lines.addAll(setup);
        lines.add(COMPARE + trial.mode() + ", " + (trial.bind() ? "bound" : "literal"));
        trial.steps().forEach(step -> lines.add(step.toString()));
        return String.join("\n", lines);
    }
}
