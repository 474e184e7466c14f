package io.shardjdbc.it.history;

import static java.util.stream.Collectors.groupingBy;

import io.shardjdbc.it.history.Anomaly.AnomalyKind;
import io.shardjdbc.it.history.BankLayout.BankTable;
import io.shardjdbc.it.history.Observation.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Judges a history by the rows that it left. Every write adds a row of its own or adds one to a counter, so no search
 * for an order is needed: a counter lies between the writes that were acknowledged and those that may have happened.
 *
 * <p>One thing that the manual allows is let pass. A commit that spans nodes may return while recovery has yet to finish
 * it on one, so a read of that node alone need not show it. A read of all its nodes must.
 */
final class HistoryChecker {
    private static final List<List<Long>> NO_ROW_CHANGED = List.of(List.of(0L));
    private static final Set<OperationKind> MAY_MEET_DUPLICATE =
            Set.of(OperationKind.SIGN_UP, OperationKind.COPY_BADGE);

    private final Map<OperationKind, List<Observation>> byKind;
    private final List<StoredRow> stored;
    private final Map<Long, List<StoredRow>> signups;
    private final List<Anomaly> anomalies = new ArrayList<>();

    private HistoryChecker(List<Observation> history, List<StoredRow> stored) {
        this.stored = stored;
        byKind = history.stream().collect(groupingBy(Observation::kind));
        signups = rowsBy(BankTable.SIGNUPS, 2);
    }

    static List<Anomaly> check(List<Observation> history, BankLayout layout, List<StoredRow> stored) {
        HistoryChecker checker = new HistoryChecker(history, stored);
        checker.checkPlacement(layout);
        checker.checkKeys();
        checker.checkTransfers();
        checker.checkAccounts();
        checker.checkMembers();
        checker.checkSignups();
        checker.checkBadges();
        history.forEach(checker::checkAnswer);
        tooRare(history).forEach(kind -> checker.report(AnomalyKind.NO_PROGRESS, kind + " succeeded too seldom"));
        return checker.anomalies;
    }

    /** The kinds of operation about which this history proves too little. */
    static List<OperationKind> tooRare(List<Observation> history) {
        return Stream.of(OperationKind.values())
                .filter(kind -> count(history, seen -> seen.kind() == kind && seen.isDone()) < kind.fewestSuccesses())
                .toList();
    }

    private void checkPlacement(BankLayout layout) {
        for (StoredRow row : stored) {
            if (row.shard() != layout.shardOf(row.value(0)) || row.node() != layout.nodeOf(row.value(0))) {
                report(AnomalyKind.MISPLACED_ROW, row + " under " + layout);
            }
        }
    }

    private void checkKeys() {
        Stream.of(
                        rowsBy(BankTable.ACCOUNTS, 0),
                        rowsBy(BankTable.MEMBERS, 1),
                        rowsBy(BankTable.SIGNUPS, 1),
                        signups,
                        rowsBy(BankTable.BADGES, 1))
                .flatMap(byKey -> byKey.values().stream())
                .filter(rows -> rows.size() > 1)
                .forEach(rows -> report(AnomalyKind.BROKEN_KEY, rows));
    }

    private void checkTransfers() {
        Map<Long, List<StoredRow>> entries = rowsBy(BankTable.ENTRIES, 1);
        for (Observation transfer : all(OperationKind.TRANSFER)) {
            List<StoredRow> rows = entries.getOrDefault(transfer.id(), List.of());
            if (rows.size() == 1) {
                report(AnomalyKind.PARTIAL_WRITE, transfer + " left " + rows);
            } else {
                checkCount((rows.size() + 1) / 2, List.of(transfer), transfer);
            }
        }
    }

    private void checkAccounts() {
        Map<Long, List<StoredRow>> entries = rowsBy(BankTable.ENTRIES, 0);
        for (StoredRow account : lastingRows(BankTable.ACCOUNTS, 0, BankLayout.ACCOUNTS)) {
            List<StoredRow> own = entries.getOrDefault(account.value(0), List.of());
            if (account.value(1)
                            != own.stream().mapToLong(entry -> entry.value(2)).sum()
                    || account.value(2) != own.size()) {
                report(AnomalyKind.PARTIAL_WRITE, account + " disagrees with its " + own.size() + " entries");
            }
            checkCount(account.value(3), on(account.value(0), OperationKind.VISIT), account);
        }
    }

    private void checkMembers() {
        for (StoredRow member : lastingRows(BankTable.MEMBERS, 1, BankLayout.MEMBERS)) {
            checkCount(member.value(4), on(member.value(1), OperationKind.MOVE, OperationKind.TOUCH), member);
        }
    }

    private void checkSignups() {
        Map<Long, List<Observation>> claims = Stream.of(OperationKind.SIGN_UP, OperationKind.UPSERT)
                .flatMap(kind -> all(kind).stream())
                .filter(HistoryChecker::mayHaveChangedRows)
                .collect(groupingBy(Observation::key));
        claims.forEach((handle, writes) -> {
            List<StoredRow> rows = signups.getOrDefault(handle, List.of());
            checkCount(rows.stream().mapToLong(row -> row.value(3)).sum(), writes, "handle " + handle + " " + rows);
            for (Observation write : writes) {
                if (write.kind() == OperationKind.SIGN_UP
                        && write.isDone()
                        && !rows.isEmpty()
                        && !made(write.id(), handle)) {
                    report(AnomalyKind.LOST_WRITE, write + " gave way to " + rows);
                }
            }
        });
        signups.forEach((handle, rows) -> {
            if (claims.getOrDefault(handle, List.of()).stream().noneMatch(write -> made(write.id(), handle))) {
                report(AnomalyKind.EXTRA_WRITE, rows);
            }
        });
    }

    private void checkBadges() {
        Map<Long, List<StoredRow>> badges = rowsBy(BankTable.BADGES, 0);
        for (Observation issue : all(OperationKind.ISSUE_BADGE)) {
            checkCount(badges.getOrDefault(issue.key(), List.of()).size(), List.of(issue), issue);
        }
    }

    private void checkAnswer(Observation seen) {
        if (seen.error().startsWith(SqlRelay.CRASH)
                || (seen.kind().isRoutine() && seen.error().matches("(?s)(42|F0000).*"))) {
            report(AnomalyKind.WRONG_ERROR, seen);
        } else if (seen.reply() == Reply.DUPLICATE && !MAY_MEET_DUPLICATE.contains(seen.kind())) {
            report(AnomalyKind.FALSE_DUPLICATE, seen);
        } else if (seen.isDone()) {
            checkRows(seen, seen.rows());
        }
    }

    private void checkRows(Observation seen, List<List<Long>> rows) {
        switch (seen.kind()) {
            case TRANSFER, VISIT, MOVE, TOUCH, ISSUE_BADGE -> rows.forEach(count -> met(1, count.get(0), seen));
            case LOCK_MEMBER, FIND_MEMBER, READ_BADGE -> met(1, rows.size(), seen);
            case COUNT_MEMBERS, FILL_COLUMN ->
                met(BankLayout.MEMBERS, rows.get(0).get(0), seen);
            case LIST_MEMBERS, READ_COLUMN -> metEachOnce(BankLayout.MEMBERS, seen);
            case REREAD_MEMBER -> {
                if (met(2, rows.size(), seen) && !rows.get(0).equals(rows.get(1))) {
                    report(AnomalyKind.TORN_READ, seen);
                }
            }
            case SUM -> {
                if (met(BankLayout.ACCOUNTS, rows.get(0).get(1), seen)
                        && rows.get(0).get(0) != 0) {
                    report(AnomalyKind.TORN_READ, seen);
                }
            }
            case READ_ACCOUNT -> {
                if (met(1, rows.size(), seen)) {
                    isCurrent(seen, rows.get(0).get(3), on(seen.key(), OperationKind.VISIT));
                }
            }
            case SCAN, AUDIT -> checkAllAccounts(seen);
            case READ_SIGNUP -> {
                if (!rows.isEmpty()) {
                    met(1, rows.size(), seen);
                } else if (!made(seen.other(), seen.key())) {
                    report(AnomalyKind.UNREADABLE_DUPLICATE, seen);
                }
            }
            case COPY_BADGE -> {
                if (keyHeldThroughout(seen)) {
                    report(AnomalyKind.BROKEN_KEY, seen);
                }
            }
            case SIGN_UP, UPSERT, ADD_UNIQUE, DROP_UNIQUE, ADD_COLUMN, DROP_COLUMN, RESHARD -> {}
        }
    }

    private void checkAllAccounts(Observation read) {
        if (!metEachOnce(BankLayout.ACCOUNTS, read)) {
            return;
        }
        if (read.rows().stream().mapToLong(row -> row.get(1)).sum() != 0) {
            report(AnomalyKind.TORN_READ, read);
            return;
        }
        for (List<Long> row : read.rows()) {
            long id = row.get(0);
            List<Observation> transfers = all(OperationKind.TRANSFER).stream()
                    .filter(transfer -> transfer.key() == id || transfer.other() == id)
                    .toList();
            if (!isCurrent(read, row.get(2), transfers) || !isCurrent(read, row.get(3), on(id, OperationKind.VISIT))) {
                return;
            }
        }
    }

    private boolean isCurrent(Observation read, long counter, List<Observation> writes) {
        long least = count(writes, write -> write.isDone() && write.ended() < read.began());
        long most = count(writes, write -> write.mayBeDone() && write.began() < read.ended());
        return within(counter, least, most, AnomalyKind.STALE_READ, AnomalyKind.EXTRA_WRITE, read);
    }

    private void checkCount(long count, List<Observation> writes, Object subject) {
        long least = count(writes, Observation::isDone);
        within(
                count,
                least,
                count(writes, Observation::mayBeDone),
                AnomalyKind.LOST_WRITE,
                AnomalyKind.EXTRA_WRITE,
                subject);
    }

    private boolean met(long expected, long actual, Observation seen) {
        return within(actual, expected, expected, AnomalyKind.MISSED_ROW, AnomalyKind.ROW_MET_TWICE, seen);
    }

    private boolean metEachOnce(int expected, Observation read) {
        long distinct = read.rows().stream().map(row -> row.get(0)).distinct().count();
        return met(expected, distinct, read) && met(expected, read.rows().size(), read);
    }

    private boolean within(long value, long least, long most, AnomalyKind below, AnomalyKind above, Object subject) {
        if (value < least || value > most) {
            report(value < least ? below : above, "%d, not %d to %d, in %s".formatted(value, least, most, subject));
            return false;
        }
        return true;
    }

    private boolean keyHeldThroughout(Observation seen) {
        return all(OperationKind.ADD_UNIQUE).stream()
                .filter(add -> add.isDone() && add.ended() < seen.began())
                .anyMatch(add -> all(OperationKind.DROP_UNIQUE).stream()
                        .noneMatch(drop -> drop.began() > add.ended() && drop.began() < seen.ended()));
    }

    private boolean made(long operation, long handle) {
        return signups.getOrDefault(handle, List.of()).stream().anyMatch(row -> row.value(1) == operation);
    }

    /** The rows with the ids below {@code count}, none of which is ever deleted. */
    private List<StoredRow> lastingRows(BankTable table, int idColumn, int count) {
        Map<Long, List<StoredRow>> byId = rowsBy(table, idColumn);
        LongStream.range(0, count)
                .filter(id -> !byId.containsKey(id))
                .forEach(id -> report(AnomalyKind.LOST_WRITE, table + " has lost row " + id));
        return byId.values().stream().flatMap(List::stream).toList();
    }

    private Map<Long, List<StoredRow>> rowsBy(BankTable table, int column) {
        return stored.stream().filter(row -> row.table() == table).collect(groupingBy(row -> row.value(column)));
    }

    private List<Observation> on(long key, OperationKind... kinds) {
        return Stream.of(kinds)
                .flatMap(kind -> all(kind).stream())
                .filter(write -> write.key() == key && mayHaveChangedRows(write))
                .toList();
    }

    private List<Observation> all(OperationKind kind) {
        return byKind.getOrDefault(kind, List.of());
    }

    private static boolean mayHaveChangedRows(Observation write) {
        return write.mayBeDone() && !write.rows().equals(NO_ROW_CHANGED);
    }

    private static long count(List<Observation> observations, Predicate<Observation> test) {
        return observations.stream().filter(test).count();
    }

    private void report(AnomalyKind kind, Object evidence) {
        anomalies.add(new Anomaly(kind, evidence.toString()));
    }
}
