package io.shardjdbc.benchmark;

import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import java.util.List;
import java.util.Locale;

/** An SVG bar chart of the rows that are measured against both hand-routed JDBC and ShardingSphere. */
final class Chart {
    private static final int WIDTH = 860;
    private static final int LEFT = 210;
    private static final int LONGEST_BAR = 480;
    private static final int BAR = 15;
    private static final int GAP = 12;
    private static final int TOP = 44;

    private final StringBuilder shapes = new StringBuilder();

    private Chart() {}

    static String svg(List<Result> all) {
        List<Result> results = all.stream()
                .filter(result -> result.figures().get(0).label().equals(Contender.HAND_ROUTED))
                .filter(result -> result.figures().stream()
                        .anyMatch(figure -> figure.label().equals(Contender.SHARDINGSPHERE)))
                .toList();
        return new Chart().draw(results);
    }

    private String draw(List<Result> results) {
        double pixelsPerUnit = LONGEST_BAR
                / results.stream()
                        .flatMap(result -> result.figures().stream())
                        .filter(Figure::isRatio)
                        .mapToDouble(Figure::median)
                        .reduce(1, Math::max);
        text(10, 22, "start", "Time relative to hand-routed JDBC (the dashed line); shorter is faster");
        int y = TOP;
        for (Result result : results) {
            String database = result.engine().isMySqlFamily() ? "MariaDB" : "PostgreSQL";
            text(LEFT - 10, y + BAR + 4, "end", result.row().name() + ", " + database);
            for (Figure figure :
                    result.figures().stream().filter(Figure::isRatio).toList()) {
                double length = figure.median() * pixelsPerUnit;
                String colour = figure.label().equals(Contender.DRIVER) ? "#1f6feb" : "#afb8c1";
                add("<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>", LEFT, y, length, BAR - 2, colour);
                text(
                        LEFT + Math.max(length, pixelsPerUnit) + 6,
                        y + BAR - 4,
                        "start",
                        figure.value() + " " + figure.label());
                y += BAR;
            }
            y += GAP;
        }
        add("<path d='M%.1f %dV%d' stroke='black' stroke-dasharray='3'/>", LEFT + pixelsPerUnit, TOP - 8, y - 4);
        return String.format(Locale.ROOT, """
                <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>
                <rect width='100%%' height='100%%' fill='white'/>
                %s</svg>
                """, WIDTH, y + GAP, shapes);
    }

    private void text(double x, int y, String anchor, String text) {
        add("<text x='%.1f' y='%d' text-anchor='%s'>%s</text>", x, y, anchor, text);
    }

    private void add(String shape, Object... values) {
        shapes.append(String.format(Locale.ROOT, shape + "\n", values));
    }
}
