package io.shardjdbc.internal.advise.choice;

import io.shardjdbc.internal.advise.survey.SourceTable;
import io.shardjdbc.internal.advise.survey.TableLink;
import io.shardjdbc.internal.advise.survey.Usage;
import io.shardjdbc.internal.advise.survey.ValueSpread;
import io.shardjdbc.internal.error.Each;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each table the column that it would best be sharded by. A column earns points by itself, and a pair of columns
 * earns more by keeping a link or a join within one shard. Changing one table's key alone would lose its pairs, so the
 * search moves whole families of linked columns at a time.
 */
final class KeyChoice {
    /** How much the statements on the busiest table count, against 1 for a plain link between the largest ones. */
    private static final double STATEMENTS = 4;

    /** A look-up reaches one shard too, at the price of a round trip. */
    private static final double LOOK_UP = 0.8;

    /** One of a table's possible keys. There is one instance for each, so it compares by identity. */
    private static final class KeyOption {
        final SourceTable table;
        final String column;
        final Map<KeyOption, Double> withOthers = new LinkedHashMap<>();
        double points;

        KeyOption(SourceTable table, String column) {
            this.table = table;
            this.column = column;
        }
    }

    private final Evidence evidence;
    private final Map<SourceTable, Map<String, KeyOption>> options = new LinkedHashMap<>();
    private final double busiest;

    private KeyChoice(Evidence evidence, Set<List<String>> unfit) {
        this.evidence = evidence;
        this.busiest =
                evidence.tables.stream().mapToLong(evidence.usage::calls).max().orElse(0);
        for (SourceTable table : evidence.tables) {
            evidence.columns(table).forEach((column, spread) -> {
                if (!unfit.contains(List.of(table.name(), column)) && divides(table, column, spread)) {
                    KeyOption option = new KeyOption(table, column);
                    option.points = weight(table) * merit(table, column, spread);
                    options.computeIfAbsent(table, first -> new LinkedHashMap<>())
                            .put(column, option);
                }
            });
        }
        evidence.links.forEach(this::score);
        evidence.usage.visits().forEach(this::score);
        evidence.usage.joins().forEach(this::score);
    }

    /**
     * A table that no column divides is left out.
     *
     * @param unfit each a table and a column that is not to be its key
     */
    static Map<SourceTable, String> of(Evidence evidence, Set<List<String>> unfit) {
        Map<SourceTable, String> keys = new LinkedHashMap<>();
        new KeyChoice(evidence, unfit).search().forEach((table, option) -> keys.put(table, option.column));
        return keys;
    }

    private boolean divides(SourceTable table, String column, ValueSpread spread) {
        boolean unique = table.uniqueKeys().contains(List.of(column));
        if (evidence.scope(table, column) > 0 || table.primaryKey().equals(List.of(column))) {
            return spread.nullShare() < 0.3;
        }
        List<TableLink> targets = Each.filter(
                evidence.parents(table),
                link -> link.pairs().size() == 1 && link.pairs().containsKey(column));
        boolean people = targets.stream().anyMatch(link -> evidence.holdsPeople(link.parent()));
        boolean few = spread.rows() >= 50
                && (spread.topShare() > 0.3
                        || (!people && spread.distinct() < Math.min(4L * evidence.shards, spread.rows() / 5)));
        // Its children could not follow a parent to a key that they lack.
        boolean strandsChildren = !evidence.children(table).isEmpty()
                && !evidence.isLinked(table, column)
                && !table.primaryKey().contains(column);
        boolean attribute = !unique
                && targets.stream().anyMatch(link -> evidence.isShortList(link.parent()) && !link.isIdentifying());
        return !few && !strandsChildren && !attribute && spread.nullShare() < 0.3;
    }

    /** Grows more slowly than the rows, so that the second largest tables have a say. */
    private double weight(SourceTable table) {
        return Math.sqrt(evidence.share(table));
    }

    private double merit(SourceTable table, String column, ValueSpread spread) {
        List<String> primary = table.primaryKey();
        double owner = evidence.parents(table).stream()
                .filter(link -> link.pairs().containsKey(column))
                .mapToDouble(link -> evidence.holdsPeople(link.parent()) ? 0.35 : 0.25)
                .max()
                .orElse(0);
        long indexTables =
                table.uniqueKeys().stream().filter(key -> !key.contains(column)).count();
        return 1.5 * evidence.scope(table, column)
                + owner
                + (primary.indexOf(column) == 0 ? 0.1 : 0)
                - 0.1 * indexTables
                - spread.nullShare();
    }

    private void score(TableLink link) {
        boolean optional = link.pairs().keySet().stream()
                .anyMatch(column -> link.child().column(column).nullable());
        double strength = link.isIdentifying() ? 3 : link.cascades() ? 2 : optional ? 0.7 : 1;
        pair(link.child(), link.parent(), link.allPairs(), strength * weight(link.child()) * weight(link.parent()));
    }

    private void score(Usage.Visit visit) {
        boolean findsByIndex = visit.table().uniqueKeys().stream().anyMatch(visit.fixed()::containsAll);
        for (KeyOption option : options.getOrDefault(visit.table(), Map.of()).values()) {
            double served = visit.fixed().contains(option.column) ? 1 : findsByIndex ? LOOK_UP : 0;
            option.points += served * visit.calls() * perCall(visit.table());
        }
    }

    private void score(Usage.JoinUse join) {
        // A copy on every node serves a join as well as a common key does.
        boolean copied =
                Stream.of(join.left(), join.right()).anyMatch(table -> Placements.suitsBroadcast(evidence, table));
        boolean stitched = isStitched(
                        join.first(),
                        join.pairs().keySet(),
                        join.right(),
                        join.pairs().values())
                || isStitched(
                        join.second(),
                        join.pairs().values(),
                        join.left(),
                        join.pairs().keySet());
        pair(
                join.left(),
                join.right(),
                join.pairs(),
                (copied ? 0.1 : stitched ? 1 - LOOK_UP : 1)
                        * join.calls()
                        * (perCall(join.left()) + perCall(join.right()))
                        / 2);
    }

    /** Whether another possible key leaves few rows, each with one partner. Fetching those costs what a look-up does. */
    private boolean isStitched(
            Usage.Visit few, Collection<String> joinedBy, SourceTable partner, Collection<String> partnersColumns) {
        Set<String> keys = options.getOrDefault(few.table(), Map.of()).keySet();
        return Each.any(few.fixed(), keys::contains)
                && Collections.disjoint(few.fixed(), joinedBy)
                && partner.uniqueKeys().stream().anyMatch(partnersColumns::containsAll);
    }

    private double perCall(SourceTable table) {
        return STATEMENTS / Math.sqrt(busiest * evidence.usage.calls(table));
    }

    private void pair(SourceTable first, SourceTable second, Map<String, String> columns, double points) {
        columns.forEach((own, other) -> {
            KeyOption left = options.getOrDefault(first, Map.of()).get(own);
            KeyOption right = options.getOrDefault(second, Map.of()).get(other);
            if (left == null
                    || right == null
                    || first.column(own).type().kind()
                            != second.column(other).type().kind()) {
                return;
            } else if (left.equals(right)) {
                left.points += points;
            } else if (!first.equals(second)) {
                left.withOthers.merge(right, points, Double::sum);
                right.withOthers.merge(left, points, Double::sum);
            }
        });
    }

    /** Takes the best move for as long as one gains. */
    private Map<SourceTable, KeyOption> search() {
        Map<SourceTable, KeyOption> chosen = new LinkedHashMap<>();
        List<Map<SourceTable, KeyOption>> moves = new ArrayList<>();
        Set<KeyOption> inFamilies = new HashSet<>();
        options.forEach((table, own) -> {
            chosen.put(table, Collections.max(own.values(), Comparator.comparingDouble(option -> option.points)));
            for (KeyOption option : own.values()) {
                moves.add(Map.of(table, option));
                moves.add(neighbours(option));
                if (!inFamilies.contains(option)) {
                    Map<SourceTable, KeyOption> family = family(option);
                    inFamilies.addAll(family.values());
                    moves.add(family);
                }
            }
        });
        while (true) {
            Map<SourceTable, KeyOption> best = moves.stream()
                    .max(Comparator.comparingDouble(move -> gain(chosen, move)))
                    .orElse(Map.of());
            if (gain(chosen, best) < 1e-9) {
                return chosen;
            }
            chosen.putAll(best);
        }
    }

    private static Map<SourceTable, KeyOption> neighbours(KeyOption option) {
        Map<SourceTable, KeyOption> move = new LinkedHashMap<>(Map.of(option.table, option));
        option.withOthers.keySet().forEach(other -> move.putIfAbsent(other.table, other));
        return move;
    }

    /** The columns that are paired with this one through any chain, one for each table. */
    private static Map<SourceTable, KeyOption> family(KeyOption first) {
        Map<SourceTable, KeyOption> family = new LinkedHashMap<>(Map.of(first.table, first));
        for (Deque<KeyOption> open = new ArrayDeque<>(List.of(first)); !open.isEmpty(); ) {
            for (KeyOption other : open.pop().withOthers.keySet()) {
                if (family.putIfAbsent(other.table, other) == null) {
                    open.add(other);
                }
            }
        }
        return family;
    }

    private static double gain(Map<SourceTable, KeyOption> chosen, Map<SourceTable, KeyOption> move) {
        double gain = 0;
        for (KeyOption option : move.values()) {
            gain += points(option, move.keySet(), table -> move.getOrDefault(table, chosen.get(table)))
                    - points(Objects.requireNonNull(chosen.get(option.table)), move.keySet(), chosen::get);
        }
        return gain;
    }

    /** A pair of which both tables move is met twice. */
    private static double points(
            KeyOption option, Set<SourceTable> moving, Function<SourceTable, @Nullable KeyOption> keys) {
        double points = option.points;
        for (Map.Entry<KeyOption, Double> pair : option.withOthers.entrySet()) {
            SourceTable other = pair.getKey().table;
            if (pair.getKey().equals(keys.apply(other))) {
                points += pair.getValue() / (moving.contains(other) ? 2 : 1);
            }
        }
        return points;
    }
}
