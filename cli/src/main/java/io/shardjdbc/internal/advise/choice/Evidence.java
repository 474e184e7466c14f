package io.shardjdbc.internal.advise.choice;

import io.shardjdbc.internal.advise.survey.ColumnNames;
import io.shardjdbc.internal.advise.survey.Links;
import io.shardjdbc.internal.advise.survey.SourceTable;
import io.shardjdbc.internal.advise.survey.Survey;
import io.shardjdbc.internal.advise.survey.TableLink;
import io.shardjdbc.internal.advise.survey.Usage;
import io.shardjdbc.internal.advise.survey.ValueSpread;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.error.Each;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What the choice of keys goes by. Sizes count relative to the largest table, so a small copy of a database gets much
 * the same advice as the real one.
 */
public final class Evidence {
    private static final int MOST_ROWS_OF_LOOK_UP = 300;

    /** Such tables grow with the business, however small they are today. */
    private static final Pattern PEOPLE = Pattern.compile(
            "(\\w{1,4}|auth|app)?(user|customer|account|member|client|person|player|patient|subscriber)");

    private static final Pattern TENANT = Pattern.compile("(tenant|org|organi[sz]ation|workspace)(id|uuid|key|code)?");
    private static final Pattern ATTRIBUTE =
            Pattern.compile(".*(creat|updat|modif|status|state|type|lang|locale|currency|country).*");

    final List<SourceTable> tables;
    final List<TableLink> links;
    final Usage usage;
    final int shards;

    private final Map<SourceTable, Map<String, ValueSpread>> spreads = new HashMap<>();
    private final Map<SourceTable, Double> sizes = new HashMap<>();
    private final Map<SourceTable, List<TableLink>> toParents;
    private final Map<SourceTable, List<TableLink>> toChildren;
    private final double largest;

    /** By its meaning, each column that divides many tables alike, with how many tables have it. */
    private final Map<String, Long> scopes = new HashMap<>();

    public Evidence(Survey survey, Usage usage, int shards) throws SQLException {
        this.tables = survey.tables();
        this.links = Links.of(survey, usage);
        this.toParents = links.stream().collect(Collectors.groupingBy(TableLink::child));
        this.toChildren = links.stream().collect(Collectors.groupingBy(TableLink::parent));
        this.usage = usage;
        this.shards = shards;
        boolean empty = tables.stream().allMatch(table -> table.rows() == 0);
        for (SourceTable table : tables) {
            sizes.put(table, empty ? supposedRows(table) : Math.max(table.rows(), 1));
            spreads.put(
                    table,
                    ValueSpread.of(
                            survey,
                            table,
                            Each.filter(table.table().columns(), column -> isWorthSampling(table, column)),
                            shards));
        }
        this.largest = Collections.max(sizes.values());
        findScopes();
    }

    /** With no rows to go by, a table is taken to outgrow its parents. */
    private double supposedRows(SourceTable table) {
        Set<SourceTable> seen = new HashSet<>(Set.of(table));
        double rows = holdsPeople(table) ? 400 : 25;
        for (List<SourceTable> level = List.of(table); !level.isEmpty(); rows *= 4) {
            level = level.stream()
                    .flatMap(child -> parents(child).stream())
                    .map(TableLink::parent)
                    .filter(seen::add)
                    .toList();
        }
        return rows;
    }

    private boolean isWorthSampling(SourceTable table, Column column) {
        String name = column.name();
        return SourceTable.canBeKey(column)
                && (table.primaryKey().contains(name)
                        || isLinked(table, name)
                        || ColumnNames.isIdentifier(ColumnNames.meaning(table, name))
                        || table.uniqueKeys().contains(List.of(name))
                        || usage.visits().stream()
                                .anyMatch(visit -> visit.table().equals(table)
                                        && visit.fixed().contains(name))
                        || usage.joins().stream()
                                .anyMatch(join -> (join.left().equals(table)
                                                && join.pairs().containsKey(name))
                                        || (join.right().equals(table)
                                                && join.pairs().containsValue(name))));
    }

    boolean isLinked(SourceTable table, String column) {
        return parents(table).stream().anyMatch(link -> link.allPairs().containsKey(column))
                || children(table).stream().anyMatch(link -> link.allPairs().containsValue(column));
    }

    /** A tenant or a warehouse: rows carry it down from their parents, or nearly every table has it. */
    private void findScopes() {
        Map<String, Long> tablesWith = new HashMap<>();
        Set<String> varying = new HashSet<>();
        spreads.forEach((table, columns) -> columns.forEach((column, spread) -> {
            String meaning = ColumnNames.meaning(table, column);
            tablesWith.merge(meaning, spread.nullShare() < 0.1 ? 1L : 0, Long::sum);
            if (spread.rows() == 0
                    || (spread.topShare() < 0.9
                            && (spread.distinct() > 2 || TENANT.matcher(meaning).matches()))) {
                varying.add(meaning);
            }
        }));
        Map<String, Set<SourceTable>> carried = new HashMap<>();
        for (TableLink link : links) {
            for (String column : link.allPairs().keySet()) {
                String meaning = ColumnNames.meaning(link.child(), column);
                // Rows agree in a column that has one value, whatever it means.
                if (link.shared().containsKey(column)
                        ? varying.contains(meaning)
                        : link.pairs().size() > 1) {
                    carried.computeIfAbsent(meaning, first -> new HashSet<>()).add(link.child());
                }
            }
        }
        tablesWith.forEach((meaning, count) -> {
            boolean everywhere = ColumnNames.isIdentifier(meaning)
                    && varying.contains(meaning)
                    && count >= Math.max(4, 0.7 * tables.size());
            boolean divides = carried.getOrDefault(meaning, Set.of()).size() >= 2
                    || everywhere
                    || (count >= 2 && TENANT.matcher(meaning).matches() && varying.contains(meaning));
            if (divides && !ATTRIBUTE.matcher(meaning).matches()) {
                scopes.put(meaning, count);
            }
        });
    }

    /** From 0 for a column that is no scope, to 1 for the scope that most tables have. */
    double scope(SourceTable table, String column) {
        // The tenants' own table may call it something else.
        return children(table).stream()
                .filter(link -> link.pairs().size() == 1 && link.pairs().containsValue(column))
                .mapToDouble(link ->
                        ownScope(link.child(), link.pairs().keySet().iterator().next()))
                .reduce(ownScope(table, column), Math::max);
    }

    private double ownScope(SourceTable table, String column) {
        long count = scopes.getOrDefault(ColumnNames.meaning(table, column), 0L);
        return count == 0 ? 0 : (double) count / Collections.max(scopes.values());
    }

    /** The columns that could be its key. */
    Map<String, ValueSpread> columns(SourceTable table) {
        return Objects.requireNonNull(spreads.get(table));
    }

    double rows(SourceTable table) {
        return Objects.requireNonNull(sizes.get(table));
    }

    /** Its size, as a share of the largest table's. */
    double share(SourceTable table) {
        return rows(table) / largest;
    }

    boolean holdsPeople(SourceTable table) {
        return PEOPLE.matcher(ColumnNames.noun(table.name())).matches();
    }

    /** Whether it is a short list, such as that of countries, by which nothing can be divided evenly. */
    boolean isShortList(SourceTable table) {
        return !holdsPeople(table) && rows(table) <= MOST_ROWS_OF_LOOK_UP && share(table) <= 0.05;
    }

    List<TableLink> parents(SourceTable child) {
        return toParents.getOrDefault(child, List.of());
    }

    List<TableLink> children(SourceTable parent) {
        return toChildren.getOrDefault(parent, List.of());
    }
}
