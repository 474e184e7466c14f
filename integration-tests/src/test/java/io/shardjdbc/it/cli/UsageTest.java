package io.shardjdbc.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {
    static Set<String> commands() {
        return Main.commandLine().getSubcommands().keySet();
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandExplainsItself(String command) {
        Cli help = Cli.run(command, "--help");

        assertThat(help.code()).isZero();
        assertThat(help.out()).startsWith("Usage: shard " + command);
        assertThat(Cli.run("--help").out()).contains(command);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "nothing", "check", "sql -c x --format xml", "sql -c x -e a -f b"})
    void wrongUsageExitsWithTwo(String line) {
        Cli wrong = Cli.run(line.isEmpty() ? new String[0] : line.split(" ", -1));

        assertThat(wrong.code()).isEqualTo(2);
        assertThat(wrong.out()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"check", "sql"})
    void aWrongConfigurationIsNamedWithoutAStackTrace(String command, @TempDir Path folder) throws IOException {
        Path config =
                Files.writeString(folder.resolve("shard.yaml"), "nodes:\n  a: {url: 'jdbc:h2:mem:'}\ntabels: {}\n");

        Cli failed = Cli.run(command, "--config", config.toString());

        assertThat(failed.code()).isOne();
        assertThat(failed.err()).contains("shard.yaml", "3", "tables", "F0000").doesNotContain("\tat ");
    }

    @Test
    void theDemoAccountsForEveryRowThatItLoads() {
        Cli demo = Cli.run("demo");

        assertThat(demo.code()).as(demo.err()).isZero();
        assertThat(demo.out()
                        .lines()
                        .filter(line -> line.matches(" +db\\d .*█.*"))
                        .mapToLong(line -> Long.parseLong(line.replaceAll(".* |,", "")))
                        .sum())
                .isEqualTo(100_000);
        assertThat(demo.out()).contains("100,000 rows").containsPattern("-> db1: .*users_3.* WHERE id = 4711");
    }
}
