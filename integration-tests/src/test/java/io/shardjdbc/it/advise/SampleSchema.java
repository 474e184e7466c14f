package io.shardjdbc.it.advise;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes a schema from a resource with a line for each table: its name and rows, its columns, and its keys. A column is a
 * number made from the row's number {@code n}, or a text that differs from row to row.
 */
final class SampleSchema {
    private SampleSchema() {}

    static Path file(String name) {
        return Path.of("src/test/resources/advise", name);
    }

    static void create(Connection plain, Engine engine, String name, boolean foreignKeys)
            throws IOException, SQLException {
        Map<String, String> primaryKeys = new HashMap<>();
        for (String line : Files.readAllLines(file(name + ".txt"))) {
            if (line.startsWith("#")) {
                continue;
            }
            String[] parts = line.split(" \\| ", -1);
            String[] head = parts[0].split(" ", -1);
            List<String> elements = new ArrayList<>();
            List<String> values = new ArrayList<>();
            for (String column : parts[1].split("; ", -1)) {
                String[] words = column.split("[= ]", -1);
                boolean text = column.endsWith(" text");
                elements.add(words[0] + (text ? " VARCHAR(40)" : " INT") + " NOT NULL");
                values.add(
                        text
                                ? "CONCAT('v', n)"
                                : words[1].replaceAll("n/\\d+", engine.isMySqlFamily() ? "FLOOR($0)" : "$0"));
            }
            for (String key : parts[2].split("; ", -1)) {
                String[] words = key.split(" ", -1);
                if (words[0].equals("key")) {
                    primaryKeys.put(head[0], words[1]);
                    elements.add("PRIMARY KEY (" + words[1] + ")");
                } else if (words[0].equals("unique")) {
                    elements.add("UNIQUE (" + words[1] + ")");
                } else if (foreignKeys) {
                    elements.add("FOREIGN KEY (%s) REFERENCES %s (%s)"
                            .formatted(words[0], words[2], primaryKeys.get(words[2])));
                }
            }
            Sql.execute(
                    plain,
                    "CREATE TABLE " + head[0] + " (" + String.join(", ", elements) + ")",
                    "INSERT INTO %s SELECT %s FROM (SELECT CAST(seq AS %s) - 1 AS n FROM %s) numbered"
                            .formatted(
                                    head[0],
                                    String.join(", ", values),
                                    engine.isMySqlFamily() ? "SIGNED" : "INT",
                                    Sql.numbers(engine, Integer.parseInt(head[1]))));
        }
    }
}
