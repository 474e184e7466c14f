package io.shardjdbc.benchmark.harness;

import java.util.List;

/**
 * One line of the report.
 *
 * @param name what the command line selects it by
 * @param goal as the report prints it; empty if there is none
 */
public record Row(String name, String work, String goal, Measurement measurement) {
    public interface Measurement {
        List<Figure> take(Bench bench) throws Exception;
    }
}
