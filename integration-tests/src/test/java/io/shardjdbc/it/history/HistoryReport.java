package io.shardjdbc.it.history;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** What a run did and what the checker found. */
record HistoryReport(List<String> steps, List<Observation> history, List<Anomaly> anomalies) {
    private static final int LONGEST_EXAMPLE = 300;

    String summary() {
        return "operations %s, anomalies %s"
                .formatted(
                        history.stream().collect(groupingBy(Observation::reply, TreeMap::new, counting())),
                        anomalies.stream().collect(groupingBy(Anomaly::kind, TreeMap::new, counting())));
    }

    /** One example of each kind of anomaly. */
    List<String> examples() {
        return anomalies.stream().collect(groupingBy(Anomaly::kind, TreeMap::new, toList())).values().stream()
                .map(alike -> alike.get(0).toString())
                .map(text -> text.substring(0, Math.min(text.length(), LONGEST_EXAMPLE)))
                .toList();
    }

    List<String> inFull() {
        List<String> lines = new ArrayList<>(steps);
        anomalies.forEach(anomaly -> lines.add(anomaly.toString()));
        history.forEach(observation -> lines.add(observation.toString()));
        return lines;
    }
}
