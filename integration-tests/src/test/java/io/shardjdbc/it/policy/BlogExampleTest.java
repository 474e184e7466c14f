package io.shardjdbc.it.policy;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.cli.Main;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.RedisServer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class BlogExampleTest {
    private static final Path BLOG = Path.of("..", "sample-config", "blog").toAbsolutePath();

    @Test
    void runsAsTheManualSays() {
        try (ChildJvm shell = ChildJvm.start(
                List.of("-DBLOG_REDIS=" + RedisServer.sharedUrl()),
                Main.class,
                "sql",
                "--config",
                BLOG.resolve("shard.yaml").toString(),
                "-f",
                BLOG.resolve("blog.sql").toString(),
                "--format",
                "csv")) {
            shell.awaitSuccess();

            assertThat(shell.lines())
                    .containsSequence("TITLE,STATUS", "Hello,", "Oops,9", "Shards,")
                    .containsSequence("ARTICLES_OF_USER_7", "1")
                    .containsSequence("TITLE,VERSION,BODY,REMARK", "Hello,1,This text lives in Redis.,Welcome!");
        }
    }
}
