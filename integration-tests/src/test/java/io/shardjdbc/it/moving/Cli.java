package io.shardjdbc.it.moving;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.cli.Main;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.TcpProxy;
import io.shardjdbc.testkit.Trap;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;

/** Runs the command line in this JVM, or in one that can be killed. */
final class Cli {
    private Cli() {}

    /** Asserts the exit code, and returns what was printed as the result or as an error. */
    static String run(int exitCode, Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(texts(arguments));
        assertThat(code).as("%s%s", out, err).isEqualTo(exitCode);
        return exitCode == 0 ? out.toString() : out + err.toString();
    }

    /** Kills the command just as it sends a request with this text to a node, which then gets the request all the same. */
    static void killAt(TcpProxy node, String request, Object... arguments) {
        Trap trap = node.trapRequest(request);
        try (ChildJvm command = start(arguments)) {
            Await.until(
                    "the request " + request,
                    () -> trap.hasSprung() || command.output().contains("error"));
            assertThat(trap.hasSprung()).as(command.output()).isTrue();
            command.kill();
            trap.pass();
        }
    }

    static ChildJvm start(Object... arguments) {
        return ChildJvm.start(List.of("-Xmx128m", "-Duser.timezone=Pacific/Apia"), Main.class, texts(arguments));
    }

    private static String[] texts(Object[] arguments) {
        return Arrays.stream(arguments).map(Object::toString).toArray(String[]::new);
    }
}
