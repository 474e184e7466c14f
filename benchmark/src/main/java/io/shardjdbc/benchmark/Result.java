package io.shardjdbc.benchmark;

import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.testkit.Engine;
import java.util.List;
import java.util.stream.Collectors;

/** What one row measured on one database. The first figure is the one that the others refer to. */
record Result(Engine engine, Row row, List<Figure> figures) {
    static final String MARKDOWN_HEADER =
            "| row | work | reference | measured | goal |\n| --- | --- | --- | --- | --- |";

    String markdown() {
        String measured = figures.stream().skip(1).map(Figure::toString).collect(Collectors.joining("; "));
        return "| `%s` | %s | %s | %s | %s |".formatted(row.name(), row.work(), figures.get(0), measured, row.goal());
    }
}
