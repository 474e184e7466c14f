package io.shardjdbc.it.history;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;

import io.shardjdbc.it.history.HistoryLog.Attempt;
import io.shardjdbc.it.history.Observation.Reply;
import io.shardjdbc.testkit.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** One thread of an application: the workload's statements, chosen by a seed. */
final class BankClient implements AutoCloseable {
    /** What the clients share: keys to race for, and the kind of operation that the run is waiting for, if any. */
    record Contested(AtomicLong signups, List<Long> badges, AtomicReference<OperationKind> favoured) {}

    private record Choice(Runnable work, OperationKind kind) {}

    private static final String ACCOUNT = "SELECT id, balance, transfers, visits FROM accounts";
    private static final String MEMBER = "SELECT id, region, touches FROM members";
    private static final int RIVALS_PER_HANDLE = 4;
    private static final int RECENT_BADGES = 30;
    private static final int REGIONS = 12;

    private final Engine engine;
    private final ClientProcess process;
    private final RelayConnection connection;
    private final HistoryLog log;
    private final Contested contested;
    private final Random random;
    private final List<Choice> choices = List.of(
            new Choice(this::transfer, OperationKind.TRANSFER),
            new Choice(this::transfer, OperationKind.TRANSFER),
            new Choice(this::transfer, OperationKind.TRANSFER),
            new Choice(this::sum, OperationKind.SUM),
            new Choice(this::scan, OperationKind.SCAN),
            new Choice(this::audit, OperationKind.AUDIT),
            new Choice(this::move, OperationKind.MOVE),
            new Choice(this::move, OperationKind.MOVE),
            new Choice(this::touch, OperationKind.TOUCH),
            new Choice(this::lockMember, OperationKind.LOCK_MEMBER),
            new Choice(this::findMember, OperationKind.FIND_MEMBER),
            new Choice(this::rereadMember, OperationKind.REREAD_MEMBER),
            new Choice(this::listMembers, OperationKind.LIST_MEMBERS),
            new Choice(this::countMembers, OperationKind.COUNT_MEMBERS),
            new Choice(this::signUp, OperationKind.SIGN_UP),
            new Choice(this::upsert, OperationKind.UPSERT),
            new Choice(this::copyBadge, OperationKind.COPY_BADGE));

    BankClient(Engine engine, ClientProcess process, HistoryLog log, Contested contested, long seed) {
        this.engine = engine;
        this.process = process;
        this.log = log;
        this.contested = contested;
        connection = new RelayConnection(process);
        random = new Random(seed);
    }

    void doAnything() {
        Choice drawn = choices.get(random.nextInt(choices.size()));
        OperationKind favoured = random.nextBoolean() ? contested.favoured().get() : null;
        OperationKind wanted = favoured == OperationKind.READ_BADGE ? OperationKind.COPY_BADGE : favoured;
        choices.stream()
                .filter(choice -> choice.kind() == wanted)
                .findFirst()
                .orElse(drawn)
                .work()
                .run();
    }

    /** Work on one shard that is not on the default node, so that it goes on while that node is silent. */
    void doLocalWork() {
        long account = random.nextInt(BankLayout.ACCOUNTS);
        while (process.layout().nodeOf(account) == 0) {
            account = random.nextInt(BankLayout.ACCOUNTS);
        }
        switch (random.nextInt(3)) {
            case 0 ->
                single(OperationKind.VISIT, account, "UPDATE accounts SET visits = visits + 1 WHERE id = ?", account);
            case 1 -> single(OperationKind.READ_ACCOUNT, account, ACCOUNT + " WHERE id = ?", account);
            default -> issueBadge(log.nextId() * BankLayout.ACCOUNTS + account);
        }
    }

    /** Looks a stored row up by the keys that lack its shard key. */
    void find(StoredRow row) {
        switch (row.table()) {
            case MEMBERS -> {
                findMember(row.value(1), true);
                findMember(row.value(1), false);
            }
            case SIGNUPS -> readSignup(row.value(2), 0);
            case BADGES -> readBadge(row.value(1));
            case ACCOUNTS, ENTRIES -> {}
        }
    }

    private void transfer() {
        long from = random.nextInt(BankLayout.ACCOUNTS);
        long to = (from + random.nextInt(1, BankLayout.ACCOUNTS)) % BankLayout.ACCOUNTS;
        transaction(OperationKind.TRANSFER, from, to, anyIsolation(), id -> {
            List<List<Long>> counts = new ArrayList<>();
            for (long account : List.of(from, to)) {
                long amount = account == from ? -id : id;
                counts.addAll(connection.run(
                        "UPDATE accounts SET balance = balance + ?, transfers = transfers + 1 WHERE id = ?",
                        amount,
                        account));
                counts.addAll(connection.run("INSERT INTO entries VALUES (?, ?, ?)", account, id, amount));
            }
            return counts;
        });
    }

    private void sum() {
        String sql = "SELECT SUM(balance), COUNT(*) FROM accounts";
        if (random.nextBoolean()) {
            single(OperationKind.SUM, 0, sql);
        } else {
            transaction(OperationKind.SUM, 0, 0, anyIsolation(), id -> connection.run(sql));
        }
    }

    private void scan() {
        single(OperationKind.SCAN, 0, ACCOUNT + (random.nextBoolean() ? " ORDER BY balance" : ""));
    }

    private void audit() {
        long first = random.nextInt(BankLayout.ACCOUNTS - 1);
        transaction(OperationKind.AUDIT, 0, 0, TRANSACTION_REPEATABLE_READ, id -> {
            List<List<Long>> rows = new ArrayList<>(connection.run(ACCOUNT + " WHERE id = ?", first));
            rows.addAll(connection.run(ACCOUNT + " WHERE id = ?", first + 1));
            rows.addAll(connection.run(ACCOUNT + " WHERE id NOT IN (?, ?)", first, first + 1));
            return rows;
        });
    }

    private void move() {
        long member = anyMember();
        single(
                OperationKind.MOVE,
                member,
                "UPDATE members SET region = ?, touches = touches + 1 WHERE id = ?",
                anyRegion(),
                member);
    }

    private void touch() {
        long member = anyMember();
        single(OperationKind.TOUCH, member, "UPDATE members SET touches = touches + 1 WHERE tag = ?", member);
    }

    private void lockMember() {
        long member = anyMember();
        transaction(
                OperationKind.LOCK_MEMBER,
                member,
                0,
                anyIsolation(),
                id -> connection.run(MEMBER + " WHERE tag = ? FOR UPDATE", member));
    }

    private void findMember() {
        findMember(anyMember(), random.nextBoolean());
    }

    private void findMember(long member, boolean byId) {
        if (byId) {
            single(OperationKind.FIND_MEMBER, member, MEMBER + " WHERE id = ?", member);
        } else {
            single(OperationKind.FIND_MEMBER, member, MEMBER + " WHERE handle = ?", Long.toString(member));
        }
    }

    private void rereadMember() {
        long member = anyMember();
        transaction(OperationKind.REREAD_MEMBER, member, 0, TRANSACTION_REPEATABLE_READ, id -> {
            List<List<Long>> rows = new ArrayList<>(connection.run(MEMBER + " WHERE tag = ?", member));
            rows.addAll(connection.run(MEMBER + " WHERE handle = ?", Long.toString(member)));
            return rows;
        });
    }

    private void listMembers() {
        single(OperationKind.LIST_MEMBERS, 0, MEMBER);
    }

    private void countMembers() {
        single(OperationKind.COUNT_MEMBERS, 0, "SELECT COUNT(*) FROM members");
    }

    private void signUp() {
        if (random.nextBoolean()) {
            claimHandle(OperationKind.SIGN_UP, "INSERT", "");
        } else if (engine.isMySqlFamily()) {
            claimHandle(OperationKind.SIGN_UP, "INSERT IGNORE", "");
        } else {
            claimHandle(OperationKind.SIGN_UP, "INSERT", " ON CONFLICT DO NOTHING");
        }
    }

    private void upsert() {
        String clause = engine.isMySqlFamily() ? " ON DUPLICATE KEY UPDATE" : " ON CONFLICT (handle) DO UPDATE SET";
        claimHandle(OperationKind.UPSERT, "INSERT", clause + " hits = signups.hits + 1");
    }

    private void claimHandle(OperationKind kind, String verb, String ending) {
        long handle = contested.signups().getAndIncrement() / RIVALS_PER_HANDLE;
        String sql = verb + " INTO signups VALUES (?, ?, ?, 1)" + ending;
        long region = anyRegion();
        Observation claim = record(kind, handle, 0, id -> connection.run(sql, region, id, Long.toString(handle)));
        if (claim.isDone() || claim.reply() == Reply.DUPLICATE) {
            readSignup(handle, claim.id());
        }
    }

    private void readSignup(long handle, long claim) {
        record(
                OperationKind.READ_SIGNUP,
                handle,
                claim,
                id -> connection.run("SELECT id FROM signups WHERE handle = ?", Long.toString(handle)));
    }

    private void issueBadge(long badge) {
        if (single(OperationKind.ISSUE_BADGE, badge, "INSERT INTO badges VALUES (?, ?)", badge, badge)
                .isDone()) {
            contested.badges().add(badge);
        }
    }

    private void copyBadge() {
        int age = random.nextInt(RECENT_BADGES);
        long account = random.nextInt(BankLayout.ACCOUNTS);
        int issued = contested.badges().size();
        if (issued == 0) {
            return;
        }
        long code = contested.badges().get(issued - 1 - age % issued);
        Observation copy = record(OperationKind.COPY_BADGE, code, 0, id -> {
            connection.begin(TRANSACTION_READ_COMMITTED);
            List<List<Long>> count =
                    connection.run("INSERT INTO badges VALUES (?, ?)", id * BankLayout.ACCOUNTS + account, code);
            connection.rollback();
            return count;
        });
        if (copy.reply() == Reply.DUPLICATE) {
            readBadge(code);
        }
    }

    private void readBadge(long code) {
        single(OperationKind.READ_BADGE, code, "SELECT id FROM badges WHERE code = ?", code);
    }

    private Observation single(OperationKind kind, long key, String sql, Object... parameters) {
        return record(kind, key, 0, id -> connection.run(sql, parameters));
    }

    private void transaction(OperationKind kind, long key, long other, int isolation, Attempt body) {
        record(kind, key, other, id -> {
            connection.begin(isolation);
            List<List<Long>> rows = body.run(id);
            connection.commit();
            return rows;
        });
    }

    private Observation record(OperationKind kind, long key, long other, Attempt attempt) {
        return log.record(kind, key, other, connection::failedInDoubt, attempt);
    }

    private int anyIsolation() {
        return random.nextBoolean() ? TRANSACTION_READ_COMMITTED : TRANSACTION_REPEATABLE_READ;
    }

    private long anyMember() {
        return random.nextInt(BankLayout.MEMBERS);
    }

    private long anyRegion() {
        return random.nextInt(REGIONS);
    }

    @Override
    public void close() {
        connection.close();
    }
}
