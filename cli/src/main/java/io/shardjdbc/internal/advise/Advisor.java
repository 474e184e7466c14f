package io.shardjdbc.internal.advise;

import io.shardjdbc.internal.advise.choice.Evidence;
import io.shardjdbc.internal.advise.choice.Placements;
import io.shardjdbc.internal.advise.choice.Placements.Placed;
import io.shardjdbc.internal.advise.survey.Survey;
import io.shardjdbc.internal.advise.survey.Usage;
import io.shardjdbc.internal.advise.workload.Workload;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.bulk.SurveyDialect;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.tool.ClusterLogin;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the tables of a configuration that has none, and then judges it as it would any other.
 *
 * @param queries scripts or logs; with none, the database's own statistics are read
 * @param shards for each sharded table; null for the default
 */
public record Advisor(
        ClusterLogin login,
        String url,
        List<Path> queries,
        @Nullable Integer shards) {
    private static final int SHARDS_PER_NODE = 4;

    public Advice advise() throws SQLException, IOException {
        Configuration given = login.load();
        String yaml = ConfigLoader.text(login.location());
        try (StandInNodes standIn = StandInNodes.open(url, login, given)) {
            PlainDatabase plain = standIn.under(given, Map.of());
            OtherSchemas others =
                    new OtherSchemas(Set.copyOf(new SurveyDialect(plain.dialect()).otherSchemas(plain.connection())));
            Survey survey = new Survey(plain, others);
            Workload workload = workload(plain, survey);
            if (yaml == null || !given.tables().isEmpty()) {
                return new Forecast(standIn, given, survey).advice(yaml, Map.of(), workload);
            }
            int count = Objects.requireNonNullElse(
                    shards, SHARDS_PER_NODE * given.nodes().size());
            Evidence evidence = new Evidence(survey, new Usage(survey, workload), count);
            ConfigText text = new ConfigText(yaml, given, plain.layout(), survey, count);
            Set<List<String>> unfit = new HashSet<>();
            while (true) {
                List<Placed> placed = Placements.of(evidence, unfit, text::canList);
                String written = text.with(placed);
                Forecast forecast = new Forecast(standIn, ConfigLoader.fromYaml(written), survey);
                // Only the driver knows all that can speak against a key, such as its collation or a deferrable
                // constraint.
                if (!unfit.addAll(forecast.unfitKeys())) {
                    return forecast.advice(
                            written,
                            placed.stream()
                                    .collect(Collectors.toMap(
                                            each -> each.table().name(), Placed::reason)),
                            workload);
                }
            }
        }
    }

    private Workload workload(PlainDatabase plain, Survey survey) throws SQLException, IOException {
        Syntax syntax = plain.layout().syntax();
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        survey.tables()
                .forEach(table -> names.add(table.name().substring(table.name().indexOf('.') + 1)));
        plain.inspector().code().forEach(code -> names.add(code.name()));
        return queries.isEmpty()
                ? Workload.ofStatistics(plain.connection(), syntax, names::contains)
                : Workload.ofFiles(queries, syntax, names::contains);
    }
}
