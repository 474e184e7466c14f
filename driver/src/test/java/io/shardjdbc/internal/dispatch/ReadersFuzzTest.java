package io.shardjdbc.internal.dispatch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.access.PrivilegeCheck;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.compile.Effects;
import io.shardjdbc.internal.compile.Handling;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.Operation;
import io.shardjdbc.internal.config.Privileges;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.plan.Planner;
import io.shardjdbc.internal.plan.bind.Schema;
import io.shardjdbc.internal.session.SessionReaders;
import io.shardjdbc.internal.sql.SelectItems;
import io.shardjdbc.internal.sql.Shorthands;
import io.shardjdbc.internal.sql.StatementShape;
import io.shardjdbc.internal.sql.Syntaxes;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Any text, in any dialect, is read and planned or else fails with an SQLException. The catalog is that of an H2 in
 * memory, and nothing is run. For a long run: {@code -Dfuzz.texts=1000000 -Dfuzz.seed=7}.
 */
class ReadersFuzzTest {
    /** A text takes milliseconds, so only a reader that stands still gets here. */
    private static final int HANG_SECONDS = 60;

    private static final String CONFIG = """
            nodes:
              a: {url: "jdbc:h2:mem:fuzz_a;DATABASE_TO_LOWER=TRUE"}
              b: {url: "jdbc:h2:mem:fuzz_b;DATABASE_TO_LOWER=TRUE"}
            tables:
              t: {key: id, rule: {type: mod, count: 2}}
              u: {key: t_id, rule: {type: mod, count: 2}}
              s: {key: id, rule: {type: mod, count: 3}, soft-delete: {column: gone, deleted: 1}, version: version}
              c: {broadcast: true}
              fresh: {key: id, rule: {type: mod, count: 2}}
            """;

    @Test
    void anyTextIsReadOrFailsWithAnSqlException(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("output");
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx128m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-OmitStackTraceInFastThrow",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Child.class.getName(),
                        System.getProperty("fuzz.seed", "1"),
                        System.getProperty("fuzz.texts", "3000"))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(child.waitFor()).as(() -> contentOf(output)).isZero();
        } finally {
            child.destroyForcibly();
        }
    }

    private static String contentOf(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            return e.toString();
        }
    }

    /** In a JVM of its own, whose small heap ends a reader that allocates for ever. */
    static final class Child implements Schema {
        private final Cluster cluster;
        private final StatementDispatcher dispatcher;
        private final PrivilegeCheck guard;
        private final Functions functions = new Functions(Dialect.MARIADB);

        /** The shortest text that fails at each place. */
        private final Map<String, String> faults = new TreeMap<>();

        private volatile Thread thread = Thread.currentThread();

        private interface Reader {
            void read() throws SQLException, UnreadableException;
        }

        private Child() throws SQLException {
            cluster = Cluster.open(ConfigLoader.fromYaml(CONFIG), null, null);
            dispatcher = new StatementDispatcher(cluster);
            guard = PrivilegeCheck.of(
                    cluster.config(), new Privileges("reader", false, Set.of(Operation.SELECT), Map.of()));
            for (String table : List.of(
                    "t (id INT AUTO_INCREMENT PRIMARY KEY, v INT, name VARCHAR(9) UNIQUE)",
                    "u (id INT PRIMARY KEY, t_id INT REFERENCES t (id), v INT)",
                    "s (id INT PRIMARY KEY, gone INT, version INT)",
                    "c (id INT PRIMARY KEY)")) {
                dispatcher.execute("CREATE TABLE " + table, Options.DEFAULT).close();
            }
        }

        public static void main(String[] arguments) throws Exception {
            Mutations texts;
            try (InputStream seeds = ReadersFuzzTest.class.getResourceAsStream("fuzz-seeds.sql")) {
                texts = new Mutations(
                        Long.parseLong(arguments[0]),
                        new String(seeds.readAllBytes(), UTF_8).lines().toList());
            }
            Child child = new Child();
            List<Syntax> syntaxes =
                    new ArrayList<>(List.of(child.dispatcher.session().syntax()));
            List.of(Dialect.MYSQL, Dialect.MARIADB, Dialect.POSTGRESQL)
                    .forEach(each -> syntaxes.add(Syntaxes.defaults(each)));
            ExecutorService worker = Executors.newSingleThreadExecutor();
            for (int left = Integer.parseInt(arguments[1]); left > 0; left--) {
                String sql = texts.next();
                try {
                    worker.submit(() -> syntaxes.forEach(
                                    syntax -> child.attempt(sql, syntax, () -> child.read(sql, syntax))))
                            .get(HANG_SECONDS, TimeUnit.SECONDS);
                } catch (TimeoutException hang) {
                    child.faults.put("A hang at " + place(child.thread.getStackTrace()), sql);
                    break;
                }
            }
            child.faults.forEach((place, sql) ->
                    System.out.println(place + "\n    " + sql.substring(0, Math.min(sql.length(), 400))));
            Runtime.getRuntime().halt(child.faults.isEmpty() ? 0 : 1);
        }

        private static List<String> place(StackTraceElement[] stack) {
            return Arrays.stream(stack)
                    .filter(frame -> frame.getClassName().startsWith("io.shardjdbc"))
                    .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                    .limit(6)
                    .toList();
        }

        private void read(String sql, Syntax syntax) throws SQLException {
            thread = Thread.currentThread();
            Tokens tokens = Tokens.of(sql, syntax);
            attempt(sql, syntax, () -> guard.check(tokens));
            attempt(sql, syntax, () -> SessionReaders.read(tokens));
            StatementShape.of(tokens);
            SelectItems.of(tokens);
            Effects.of(tokens, this);
            Handling.Handler kind =
                    dispatcher.handling(cluster.compiler.once(tokens)).kind();
            if (kind == Handling.Handler.SCHEMA) {
                cluster.schemaChanges.explain(tokens, dispatcher.session());
            } else if (kind == Handling.Handler.SCRIPT) {
                tokens.statements();
            } else if (kind == Handling.Handler.PLANNED) {
                Tokens planned = cluster.policies.apply(Shorthands.expand(tokens), false, dispatcher.session());
                if (planned.parsed().mayHaveOutline()) {
                    attempt(
                            sql,
                            syntax,
                            () -> Planner.plan(planned, planned.parsed().outline(), this, () -> {}));
                }
            }
        }

        private void attempt(String sql, Syntax syntax, Reader reader) {
            try {
                reader.read();
            } catch (SQLException | UnreadableException rejected) {
                // Most of the texts are invalid.
            } catch (RuntimeException | StackOverflowError | OutOfMemoryError fault) {

                faults.merge(
                        fault.getClass().getSimpleName() + " at " + place(fault.getStackTrace()),
                        syntax.dialect() + ": " + sql,
                        (first, second) -> first.length() <= second.length() ? first : second);
            }
        }

        @Override
        public @Nullable Table table(List<String> qualifier, String name) throws SQLException {
            return cluster.catalog().isManaged(name) ? cluster.catalog().table(name, dispatcher.session()) : null;
        }

        @Override
        public FunctionKind function(String name) {
            return Objects.requireNonNullElse(functions.known(name), FunctionKind.UNPROVEN);
        }
    }
}
