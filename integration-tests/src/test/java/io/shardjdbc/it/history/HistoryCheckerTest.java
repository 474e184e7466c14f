package io.shardjdbc.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.it.history.Anomaly.AnomalyKind;
import io.shardjdbc.it.history.BankLayout.BankTable;
import io.shardjdbc.it.history.Observation.Reply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test builds a small history, and after each step says what the checker must find in it. */
class HistoryCheckerTest {
    private static final BankLayout LAYOUT = new BankLayout(4);
    private static final List<List<Long>> ONE_ROW = List.of(List.of(1L));

    private final List<Observation> history = new ArrayList<>();
    private final List<StoredRow> stored = new ArrayList<>();
    private long order = 100;

    @BeforeEach
    void storeFirstRows() {
        LongStream.range(0, BankLayout.ACCOUNTS).forEach(id -> store(BankTable.ACCOUNTS, id, 0, 0, 0));
        LongStream.range(0, BankLayout.MEMBERS).forEach(id -> store(BankTable.MEMBERS, id, id, id, id, 0));
    }

    @Test
    void counterLiesBetweenAcknowledgedAndPossibleWrites() {
        write(OperationKind.VISIT, 1, Reply.DONE);
        write(OperationKind.VISIT, 1, Reply.UNKNOWN);
        write(OperationKind.VISIT, 1, Reply.FAILED);
        finds(AnomalyKind.LOST_WRITE);
        replace(BankTable.ACCOUNTS, 1, 0, 0, 1);
        finds();
        replace(BankTable.ACCOUNTS, 1, 0, 0, 2);
        finds();
        replace(BankTable.ACCOUNTS, 1, 0, 0, 3);
        finds(AnomalyKind.EXTRA_WRITE);
    }

    @Test
    void movesAndTouchesAreCounted() {
        write(OperationKind.MOVE, 2, Reply.DONE);
        write(OperationKind.TOUCH, 2, Reply.DONE);
        replace(BankTable.MEMBERS, 2, 2, 2, 2, 1);
        finds(AnomalyKind.LOST_WRITE);
        replace(BankTable.MEMBERS, 2, 2, 2, 2, 2);
        finds();
        read(OperationKind.TOUCH, 2, List.of(List.of(0L)));
        finds(AnomalyKind.MISSED_ROW);
    }

    @Test
    void transferOfUnknownOutcomeIsAllOrNothing() {
        long id = add(OperationKind.TRANSFER, 0, 1, Reply.UNKNOWN, List.of(), "08007");
        finds();
        book(0, id, -id);
        finds(AnomalyKind.PARTIAL_WRITE);
        store(BankTable.ENTRIES, 1, id, id);
        finds(AnomalyKind.PARTIAL_WRITE);
        replace(BankTable.ACCOUNTS, 1, id, 1, 0);
        finds();
    }

    @Test
    void transferMustDoAsItsClientWasTold() {
        long failed = add(OperationKind.TRANSFER, 0, 1, Reply.FAILED, List.of(), "40001");
        book(0, failed, -failed);
        book(1, failed, failed);
        finds(AnomalyKind.EXTRA_WRITE);
        add(OperationKind.TRANSFER, 2, 3, Reply.DONE, ONE_ROW, "");
        finds(AnomalyKind.EXTRA_WRITE, AnomalyKind.LOST_WRITE);
    }

    @Test
    void insertedRowIsThereOnceAndInItsShard() {
        write(OperationKind.ISSUE_BADGE, 7, Reply.DONE);
        finds(AnomalyKind.LOST_WRITE);
        stored.add(new StoredRow(BankTable.BADGES, 0, 0, List.of(7L, 7L)));
        finds(AnomalyKind.MISPLACED_ROW);
        store(BankTable.BADGES, 7, 7);
        finds(AnomalyKind.MISPLACED_ROW, AnomalyKind.BROKEN_KEY, AnomalyKind.EXTRA_WRITE);
    }

    @Test
    void movedRowIsStoredOnce() {
        store(BankTable.MEMBERS, 9, 2, 2, 2, 0);
        finds(AnomalyKind.BROKEN_KEY);
        stored.removeIf(row -> row.table() == BankTable.MEMBERS && row.value(1) == 2);
        finds(AnomalyKind.LOST_WRITE);
    }

    @Test
    void oneClientWinsAHandleAndTheOthersCanReadIt() {
        long winner = write(OperationKind.SIGN_UP, 5, Reply.DONE);
        long loser = write(OperationKind.SIGN_UP, 5, Reply.DUPLICATE);
        write(OperationKind.UPSERT, 5, Reply.DONE);
        store(BankTable.SIGNUPS, 1, winner, 5, 1);
        finds(AnomalyKind.LOST_WRITE);
        replace(BankTable.SIGNUPS, 1, winner, 5, 2);
        add(OperationKind.READ_SIGNUP, 5, winner, Reply.DONE, List.of(), "");
        finds();
        add(OperationKind.READ_SIGNUP, 5, loser, Reply.DONE, List.of(), "");
        finds(AnomalyKind.UNREADABLE_DUPLICATE);
        store(BankTable.SIGNUPS, 2, write(OperationKind.SIGN_UP, 5, Reply.DONE), 5, 1);
        finds(AnomalyKind.UNREADABLE_DUPLICATE, AnomalyKind.BROKEN_KEY);
    }

    @Test
    void rejectedSignupLeavesNoRow() {
        store(BankTable.SIGNUPS, 1, write(OperationKind.SIGN_UP, 5, Reply.DUPLICATE), 5, 1);
        finds(AnomalyKind.EXTRA_WRITE);
    }

    @Test
    void addedKeyHoldsUntilSomeoneTriesToDropIt() {
        write(OperationKind.COPY_BADGE, 7, Reply.DONE);
        write(OperationKind.ADD_UNIQUE, 0, Reply.DONE);
        write(OperationKind.COPY_BADGE, 7, Reply.DUPLICATE);
        write(OperationKind.DROP_UNIQUE, 0, Reply.UNKNOWN);
        write(OperationKind.COPY_BADGE, 7, Reply.DONE);
        write(OperationKind.ADD_UNIQUE, 0, Reply.DONE);
        finds();
        write(OperationKind.COPY_BADGE, 7, Reply.DONE);
        finds(AnomalyKind.BROKEN_KEY);
    }

    @Test
    void readOfHalfATransactionIsTorn() {
        read(OperationKind.SUM, 0, List.of(List.of(0L, 12L)));
        read(OperationKind.AUDIT, 0, accounts());
        finds();
        read(OperationKind.SUM, 0, List.of(List.of(5L, 12L)));
        List<List<Long>> half = accounts();
        half.set(3, List.of(3L, 5L, 1L, 0L));
        read(OperationKind.AUDIT, 0, half);
        read(OperationKind.REREAD_MEMBER, 1, List.of(List.of(1L, 1L, 0L), List.of(1L, 2L, 1L)));
        finds(AnomalyKind.TORN_READ, AnomalyKind.TORN_READ, AnomalyKind.TORN_READ);
    }

    @Test
    void readShowsWhatWasAcknowledgedBeforeItAndNothingFromAfterIt() {
        List<List<Long>> visited = List.of(List.of(1L, 0L, 0L, 1L));
        read(OperationKind.READ_ACCOUNT, 1, visited);
        write(OperationKind.VISIT, 1, Reply.DONE);
        replace(BankTable.ACCOUNTS, 1, 0, 0, 1);
        read(OperationKind.READ_ACCOUNT, 1, visited);
        history.add(new Observation(1, order++, OperationKind.SCAN, 0, 0, Reply.DONE, accounts(), ""));
        finds(AnomalyKind.EXTRA_WRITE);
        read(OperationKind.SCAN, 0, accounts());
        finds(AnomalyKind.EXTRA_WRITE, AnomalyKind.STALE_READ);
    }

    @Test
    void scanShowsEveryAcknowledgedTransfer() {
        long id = add(OperationKind.TRANSFER, 0, 1, Reply.DONE, ONE_ROW, "");
        book(0, id, -id);
        book(1, id, id);
        finds();
        read(OperationKind.SCAN, 0, accounts());
        finds(AnomalyKind.STALE_READ);
    }

    @Test
    void movingRowIsMetOnce() {
        read(OperationKind.FIND_MEMBER, 1, List.of());
        read(OperationKind.COUNT_MEMBERS, 0, List.of(List.of(BankLayout.MEMBERS + 1L)));
        finds(AnomalyKind.MISSED_ROW, AnomalyKind.ROW_MET_TWICE);
        history.clear();
        read(OperationKind.LIST_MEMBERS, 0, Collections.nCopies(BankLayout.MEMBERS, List.of(1L)));
        finds(AnomalyKind.MISSED_ROW);
    }

    @Test
    void errorMustHaveACause() {
        write(OperationKind.UPSERT, 1, Reply.DUPLICATE);
        add(OperationKind.MOVE, 1, 0, Reply.FAILED, List.of(), "42S22 Unknown column");
        add(OperationKind.SCAN, 0, 0, Reply.UNKNOWN, List.of(), SqlRelay.CRASH + " NullPointerException");
        finds(AnomalyKind.FALSE_DUPLICATE, AnomalyKind.WRONG_ERROR, AnomalyKind.WRONG_ERROR);
    }

    @Test
    void runInWhichWorkFailsProvesNothing() {
        write(OperationKind.ADD_UNIQUE, 0, Reply.DONE);
        write(OperationKind.RESHARD, 0, Reply.UNKNOWN);
        write(OperationKind.TRANSFER, 0, Reply.DONE);
        assertThat(HistoryChecker.check(history, LAYOUT, stored))
                .filteredOn(anomaly -> anomaly.kind() == AnomalyKind.NO_PROGRESS)
                .extracting(Anomaly::evidence)
                .contains("RESHARD succeeded too seldom", "TRANSFER succeeded too seldom")
                .doesNotContain("ADD_UNIQUE succeeded too seldom");
    }

    /** Apart from the lack of progress, which every small history has. */
    private void finds(AnomalyKind... expected) {
        assertThat(HistoryChecker.check(history, LAYOUT, stored).stream()
                        .map(Anomaly::kind)
                        .filter(kind -> kind != AnomalyKind.NO_PROGRESS))
                .containsExactlyInAnyOrder(expected);
    }

    private long write(OperationKind kind, long key, Reply reply) {
        return add(kind, key, 0, reply, reply == Reply.DONE ? ONE_ROW : List.of(), "");
    }

    private void read(OperationKind kind, long key, List<List<Long>> rows) {
        add(kind, key, 0, Reply.DONE, rows, "");
    }

    private long add(OperationKind kind, long key, long other, Reply reply, List<List<Long>> rows, String error) {
        long id = order++;
        history.add(new Observation(id, order++, kind, key, other, reply, rows, error));
        return id;
    }

    private static List<List<Long>> accounts() {
        return new ArrayList<>(LongStream.range(0, BankLayout.ACCOUNTS)
                .mapToObj(id -> List.of(id, 0L, 0L, 0L))
                .toList());
    }

    private void book(long account, long transfer, long amount) {
        store(BankTable.ENTRIES, account, transfer, amount);
        replace(BankTable.ACCOUNTS, account, amount, 1, 0);
    }

    private void replace(BankTable table, long... values) {
        stored.removeIf(row -> row.table() == table && row.value(0) == values[0]);
        store(table, values);
    }

    private void store(BankTable table, long... values) {
        stored.add(new StoredRow(
                table,
                LAYOUT.nodeOf(values[0]),
                LAYOUT.shardOf(values[0]),
                LongStream.of(values).boxed().toList()));
    }
}
