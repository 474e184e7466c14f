package io.shardjdbc.internal.advise.choice;

import io.shardjdbc.internal.advise.survey.SourceTable;
import io.shardjdbc.internal.advise.survey.TableLink;
import io.shardjdbc.internal.advise.survey.Usage;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.error.Each;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Shards the large tables and those that belong with them, copies to every node the small ones that these refer to, and
 * leaves the rest whole.
 */
public final class Placements {
    private static final int ALWAYS_LARGE = 1_000_000;
    private static final int MOST_BROADCAST_ROWS = 120_000;

    /**
     * Where one table goes, and why.
     *
     * @param key null unless it is sharded, and likewise {@code rule}
     */
    public record Placed(
            SourceTable table,
            @Nullable String key,
            @Nullable String rule,
            boolean broadcast,
            String reason) {}

    private final Evidence evidence;
    private final Map<SourceTable, String> keys;
    private final Set<SourceTable> sharded = new LinkedHashSet<>();
    private final Map<SourceTable, SourceTable> broadcastFor = new HashMap<>();

    /** Links, and joins, that the keys keep within one shard. */
    private final List<List<SourceTable>> together = new ArrayList<>();

    private Placements(Evidence evidence, Set<List<String>> unfit, Predicate<SourceTable> listable) {
        this.evidence = evidence;
        this.keys = KeyChoice.of(evidence, unfit);
        keys.keySet().removeIf(listable.negate());
        for (TableLink link : evidence.links) {
            if (link.isLocal(keys.get(link.child()), keys.get(link.parent()))) {
                together.add(List.of(link.child(), link.parent()));
            }
        }
        for (Usage.JoinUse join : evidence.usage.joins()) {
            String left = keys.get(join.left());
            String right = keys.get(join.right());
            if (left != null && right != null && right.equals(join.pairs().get(left))) {
                together.add(List.of(join.left(), join.right()));
            }
        }
        keys.keySet().stream().filter(this::needsShards).forEach(sharded::add);
        for (int before = -1; before < sharded.size(); ) {
            before = sharded.size();
            keys.keySet().stream().filter(this::belongsWithSharded).forEach(sharded::add);
        }
        for (int before = -1; before < broadcastFor.size(); ) {
            before = broadcastFor.size();
            evidence.tables.stream().filter(listable).forEach(this::broadcastIfUsed);
        }
    }

    /**
     * Every table, the largest first.
     *
     * @param unfit each a table and a column that is not to be its key
     * @param listable whether a configuration can name the table
     */
    public static List<Placed> of(Evidence evidence, Set<List<String>> unfit, Predicate<SourceTable> listable) {
        Placements placements = new Placements(evidence, unfit, listable);
        return evidence.tables.stream()
                .sorted(Comparator.comparingDouble(table -> -evidence.rows(table)))
                .map(placements::place)
                .toList();
    }

    /** Whether it is a catalogue: of modest size, seldom written, and not itself a part of anything that grows. */
    static boolean suitsBroadcast(Evidence evidence, SourceTable table) {
        boolean standsAlone = evidence.parents(table).stream()
                .allMatch(link -> evidence.isShortList(link.parent()) && !link.isIdentifying());
        boolean referredTo = evidence.children(table).stream()
                .anyMatch(link -> evidence.rows(link.child()) >= evidence.rows(table) && !isPart(evidence, link));
        return evidence.rows(table) <= MOST_BROADCAST_ROWS
                && !evidence.usage.isOftenWritten(table)
                && !evidence.holdsPeople(table)
                && (evidence.share(table) <= 0.05 || (standsAlone && referredTo));
    }

    /** Whether the child has no other table to belong to. */
    private static boolean isPart(Evidence evidence, TableLink link) {
        return evidence.parents(link.child()).stream()
                .filter(other -> !other.parent().equals(link.parent()))
                .allMatch(other -> evidence.isShortList(other.parent()) && !other.isIdentifying());
    }

    private boolean needsShards(SourceTable table) {
        boolean large = evidence.rows(table) >= ALWAYS_LARGE || evidence.share(table) >= 0.1;
        boolean uncopyable = !evidence.children(table).isEmpty()
                && (evidence.holdsPeople(table) || evidence.rows(table) > MOST_BROADCAST_ROWS);
        return evidence.scope(table, Objects.requireNonNull(keys.get(table))) > 0
                || ((large || uncopyable) && !isCatalogue(table));
    }

    /** Whether copies would serve it better than shards, since some table that refers to it has another key. */
    private boolean isCatalogue(SourceTable table) {
        return suitsBroadcast(evidence, table)
                && evidence.children(table).stream()
                        .anyMatch(link -> !link.isLocal(keys.get(link.child()), keys.get(table)));
    }

    private boolean belongsWithSharded(SourceTable table) {
        boolean follows = evidence.parents(table).stream()
                .anyMatch(link ->
                        sharded.contains(link.parent()) && link.isLocal(keys.get(table), keys.get(link.parent())));
        return follows
                || (!isCatalogue(table)
                        && !evidence.isShortList(table)
                        && !partners(table).isEmpty());
    }

    /** The sharded tables that it lies beside. */
    private List<SourceTable> partners(SourceTable table) {
        return together.stream()
                .filter(pair -> pair.contains(table))
                .flatMap(List::stream)
                .filter(other -> !other.equals(table) && sharded.contains(other))
                .distinct()
                .toList();
    }

    private void broadcastIfUsed(SourceTable table) {
        if (sharded.contains(table)
                || broadcastFor.containsKey(table)
                || evidence.rows(table) > MOST_BROADCAST_ROWS
                || evidence.usage.isOftenWritten(table)) {
            return;
        }
        Stream<SourceTable> joined = evidence.usage.joins().stream()
                .filter(join -> join.left().equals(table) || join.right().equals(table))
                .map(join -> join.left().equals(table) ? join.right() : join.left());
        Stream.concat(evidence.children(table).stream().map(TableLink::child), joined)
                .filter(user -> sharded.contains(user) || broadcastFor.containsKey(user))
                .findFirst()
                .ifPresent(user -> broadcastFor.put(table, user));
    }

    private Placed place(SourceTable table) {
        SourceTable user = broadcastFor.get(table);
        if (user != null) {
            return new Placed(table, null, null, true, "small, and used with " + user);
        } else if (!sharded.contains(table)) {
            String reason = !keys.containsKey(table) && evidence.share(table) >= 0.1
                    ? "no column would divide it"
                    : evidence.usage.isOftenWritten(table) ? "written too often to copy" : "no sharded table needs it";
            return new Placed(table, null, null, false, reason);
        }
        List<SourceTable> partners = partners(table);
        String others = partners.size() > 3 ? " and " + (partners.size() - 3) + " more" : "";
        String reason = partners.isEmpty()
                ? "shares its key with no table"
                : "beside " + Each.join(partners.stream().limit(3).toList(), ", ", SourceTable::name) + others;
        return new Placed(table, keys.get(table), rule(table), false, reason);
    }

    /** Tables lie together only under one rule, so one table whose numbers defeat {@code mod} decides for them all. */
    private String rule(SourceTable table) {
        List<SourceTable> family = new ArrayList<>(List.of(table));
        for (int i = 0; i < family.size(); i++) {
            family.addAll(Each.filter(partners(family.get(i)), other -> !family.contains(other)));
        }
        boolean numbers = family.stream().allMatch(member -> {
            String key = Objects.requireNonNull(keys.get(member));
            ColumnType.Kind kind = member.column(key).type().kind();
            return (kind == ColumnType.Kind.INTEGER || kind == ColumnType.Kind.DECIMAL)
                    && !Objects.requireNonNull(evidence.columns(member).get(key))
                            .defeatsMod();
        });
        return "{type: " + (numbers ? "mod" : "murmur") + ", count: " + evidence.shards + "}";
    }
}
