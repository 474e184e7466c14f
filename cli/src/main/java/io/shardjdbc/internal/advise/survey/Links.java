package io.shardjdbc.internal.advise.survey;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the links between tables: the declared foreign keys, joins to a unique key, and columns that are named after
 * another table's primary key. What names suggest counts only if the rows bear it out.
 */
public final class Links {
    private static final int ROWS_TRIED = 1000;

    /** Data without foreign keys has some orphans. */
    private static final double MOST = 0.8;

    private final Survey survey;
    private final List<TableLink> links = new ArrayList<>();
    private final Map<String, Map<String, String>> meanings = new HashMap<>();

    private Links(Survey survey) {
        this.survey = survey;
    }

    public static List<TableLink> of(Survey survey, Usage usage) throws SQLException {
        Links found = new Links(survey);
        found.addDeclared();
        found.addNamed();
        for (Usage.JoinUse join : usage.joins()) {
            Map<String, String> reversed = new LinkedHashMap<>();
            join.pairs().forEach((left, right) -> reversed.put(right, left));
            found.addJoined(join.left(), join.right(), join.pairs());
            found.addJoined(join.right(), join.left(), reversed);
        }
        return Each.map(found.links, found::withSharedColumns);
    }

    private void addDeclared() {
        for (ForeignKey key : survey.foreignKeys()) {
            SourceTable child = survey.table(key.child());
            SourceTable parent = survey.table(key.parent());
            if (child != null && parent != null && !child.equals(parent)) {
                Map<String, String> pairs = new LinkedHashMap<>();
                for (int i = 0; i < key.childColumns().size(); i++) {
                    pairs.put(
                            child.column(key.childColumns().get(i)).name(),
                            parent.column(key.parentColumns().get(i)).name());
                }
                links.add(
                        new TableLink(child, parent, pairs, Map.of(), key.onDelete() == ForeignKey.KeyAction.CASCADE));
            }
        }
    }

    /** Longer keys go first. Of tables with one key, the one that it is named after owns it, or else the largest. */
    private void addNamed() throws SQLException {
        List<SourceTable> parents = survey.tables().stream()
                .filter(table -> !table.primaryKey().isEmpty())
                .sorted(Comparator.comparing(
                                (SourceTable table) -> -table.primaryKey().size())
                        .thenComparing(table -> !namesItsKey(table))
                        .thenComparing(table -> -table.rows())
                        .thenComparing(table -> -table.table().columns().size()))
                .toList();
        Set<Set<String>> owned = new HashSet<>();
        for (SourceTable parent : parents) {
            if (owned.add(keyMeanings(parent)) && !isJunction(parent)) {
                for (SourceTable child : survey.tables()) {
                    for (Map<String, String> pairs : namedPairs(child, parent)) {
                        if (isNew(child, parent, pairs) && hasParents(child, parent, pairs)) {
                            links.add(new TableLink(child, parent, pairs, Map.of(), false));
                        }
                    }
                }
            }
        }
    }

    private boolean namesItsKey(SourceTable table) {
        return table.primaryKey().stream()
                .anyMatch(column -> meaning(table, column).startsWith(ColumnNames.noun(table.name())));
    }

    /** A table that only pairs rows of others is nobody's parent. */
    private static boolean isJunction(SourceTable table) {
        return table.primaryKey().size() > 1
                && table.table().columns().size() <= table.primaryKey().size() + 1
                && table.primaryKey().stream().noneMatch("id"::equalsIgnoreCase);
    }

    private List<Map<String, String>> namedPairs(SourceTable child, SourceTable parent) {
        List<String> key = parent.primaryKey();
        List<String> columns = Each.map(child.table().columns(), Column::name);
        if (key.size() == 1) {
            List<String> names = namesOfKey(parent);
            return columns.stream()
                    .filter(column -> !column.equalsIgnoreCase("id"))
                    .filter(column -> names.stream()
                            .anyMatch(name ->
                                    meaning(child, column).equals(name) || ColumnNames.endsWithWords(column, name)))
                    .map(column -> Map.of(column, key.get(0)))
                    .toList();
        }
        Map<String, String> pairs = new LinkedHashMap<>();
        for (String part : key) {
            String own = Each.find(columns, column -> meaning(child, column).equals(meaning(parent, part)));
            if (own == null) {
                return List.of();
            }
            pairs.put(own, part);
        }
        return List.of(pairs);
    }

    /** What a column that refers to the table may be called: {@code order_id} also for {@code shop_orders.id}. */
    private List<String> namesOfKey(SourceTable parent) {
        String column = parent.primaryKey().get(0);
        String own = meaning(parent, column);
        String noun = ColumnNames.noun(parent.name());
        List<String> names = new ArrayList<>(
                List.of(noun + "id", own.startsWith(noun) || ColumnNames.isIdentifier(own) ? own : noun + own));
        String rest = ColumnNames.noun(parent.name().substring(parent.name().indexOf('_') + 1));
        if (survey.tables().stream()
                .noneMatch(other -> ColumnNames.noun(other.name()).equals(rest))) {
            names.add(rest + "id");
        }
        return names;
    }

    private void addJoined(SourceTable child, SourceTable parent, Map<String, String> joined) {
        List<String> key = Each.find(parent.uniqueKeys(), joined.values()::containsAll);
        Map<String, String> pairs = new LinkedHashMap<>(joined);
        pairs.values().retainAll(key == null ? List.of() : key);
        if (!pairs.isEmpty() && isNew(child, parent, pairs)) {
            links.add(new TableLink(child, parent, pairs, Map.of(), false));
        }
    }

    private boolean isNew(SourceTable child, SourceTable parent, Map<String, String> pairs) {
        return !child.equals(parent)
                && pairs.entrySet().stream()
                        .allMatch(pair -> areComparable(child.column(pair.getKey()), parent.column(pair.getValue())))
                && links.stream().noneMatch(known -> covers(known, child, parent, pairs));
    }

    /** Whether a known link is the mirror of this one, has its columns, or leads to its parent through another. */
    private boolean covers(TableLink known, SourceTable child, SourceTable parent, Map<String, String> pairs) {
        Set<String> columns = known.pairs().keySet();
        if (known.child().equals(parent) && known.parent().equals(child)) {
            return columns.containsAll(pairs.values());
        }
        boolean inherited = pairs.size() > 1 && keyMeanings(known.parent()).containsAll(keyMeanings(parent));
        return known.child().equals(child)
                && columns.containsAll(pairs.keySet())
                && (known.parent().equals(parent) || columns.size() == pairs.size() || inherited);
    }

    private Set<String> keyMeanings(SourceTable table) {
        return Set.copyOf(Each.map(table.primaryKey(), column -> meaning(table, column)));
    }

    private static boolean areComparable(Column first, Column second) {
        return SourceTable.canBeKey(first)
                && first.type().kind() == second.type().kind()
                && Objects.equals(first.type().collation(), second.type().collation());
    }

    private boolean hasParents(SourceTable child, SourceTable parent, Map<String, String> pairs) throws SQLException {
        return child.rows() == 0 || agreement(child, parent, pairs, pairs).get(0) >= MOST;
    }

    private TableLink withSharedColumns(TableLink link) throws SQLException {
        SourceTable child = link.child();
        SourceTable parent = link.parent();
        Map<String, String> alike = new LinkedHashMap<>();
        for (Column own : child.table().columns()) {
            String meaning = meaning(child, own.name());
            Column other = Each.find(
                    parent.table().columns(),
                    column -> meaning(parent, column.name()).equals(meaning));
            if (other != null
                    && ColumnNames.isIdentifier(meaning)
                    && areComparable(own, other)
                    && !link.pairs().containsKey(own.name())
                    && !link.pairs().containsValue(other.name())
                    && !child.uniqueKeys().contains(List.of(own.name()))
                    && (child.rows() > 0 || !(own.nullable() || other.nullable()))) {
                alike.put(own.name(), other.name());
            }
        }
        if (!alike.isEmpty() && child.rows() > 0) {
            List<Double> shares = agreement(child, parent, link.pairs(), alike);
            List<String> columns = List.copyOf(alike.keySet());
            alike.keySet().removeIf(column -> shares.get(columns.indexOf(column)) < MOST);
        }
        return new TableLink(child, parent, link.pairs(), alike, link.cascades());
    }

    /** For each compared pair of columns, the share of some of the child's rows that have a parent which agrees. */
    private List<Double> agreement(
            SourceTable child, SourceTable parent, Map<String, String> pairs, Map<String, String> compared)
            throws SQLException {
        Dialect dialect = survey.plain().dialect();
        Function<Map.Entry<String, String>, String> equal =
                pair -> "shard_sample." + dialect.quote(pair.getKey()) + " = p." + dialect.quote(pair.getValue());
        String sql = "SELECT %s FROM (SELECT %s FROM %s WHERE %s LIMIT %s) shard_sample LEFT JOIN %s p ON %s"
                .formatted(
                        Each.join(
                                compared.entrySet(),
                                ", ",
                                pair -> "AVG(CASE WHEN " + equal.apply(pair) + " THEN 1.0 ELSE 0.0 END)"),
                        Stream.concat(pairs.keySet().stream(), compared.keySet().stream())
                                .distinct()
                                .map(dialect::quote)
                                .collect(Collectors.joining(", ")),
                        child.plain().from(),
                        Each.join(pairs.keySet(), " AND ", column -> dialect.quote(column) + " IS NOT NULL"),
                        ROWS_TRIED,
                        parent.plain().from(),
                        Each.join(pairs.entrySet(), " AND ", equal::apply));
        return Queries.row(
                survey.plain().connection(),
                sql,
                row -> Each.map(
                        IntStream.rangeClosed(1, compared.size()).boxed().toList(), row::getDouble));
    }

    private String meaning(SourceTable table, String column) {
        return meanings.computeIfAbsent(table.name(), name -> new HashMap<>())
                .computeIfAbsent(column, name -> ColumnNames.meaning(table, name));
    }
}
