package io.shardjdbc.it.frameworks;

import io.shardjdbc.testkit.Fixture;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.regex.Matcher;

/** The files that the manual offers, with a fixture's URL in place of theirs. */
final class Samples {
    private Samples() {}

    static String text(String file, Fixture db) {
        try {
            return Files.readString(Path.of("../sample-config/frameworks", file))
                    .replaceAll("jdbc:shard:[^\"\\s]*", Matcher.quoteReplacement(db.url()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Properties properties(String file, Fixture db) {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(text(file, db)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return properties;
    }
}
