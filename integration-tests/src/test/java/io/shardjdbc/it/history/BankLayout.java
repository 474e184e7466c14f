package io.shardjdbc.it.history;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The workload's tables. All have the same layout: {@code shards} by modulo, dealt over the nodes in turn. */
record BankLayout(int shards) {
    static final int NODES = 3;
    static final int ACCOUNTS = 12;
    static final int MEMBERS = 8;
    static final List<BankLayout> LAYOUTS = List.of(new BankLayout(3), new BankLayout(4), new BankLayout(6));

    /** The first column of each is its shard key. */
    enum BankTable {
        /** Balances add up to 0. A transfer's amount is its id, so that two errors cannot cancel. */
        ACCOUNTS("id BIGINT PRIMARY KEY, balance BIGINT, transfers BIGINT, visits BIGINT"),
        ENTRIES("account BIGINT, transfer BIGINT, amount BIGINT, PRIMARY KEY (account, transfer)"),
        /** Always there, while their shard key changes. Handle and tag repeat the id; the tag has no index. */
        MEMBERS("region BIGINT, id BIGINT PRIMARY KEY, handle VARCHAR(20) UNIQUE, tag BIGINT, touches BIGINT"),
        /** Clients race for each handle. The id is that of the operation that won. */
        SIGNUPS("region BIGINT, id BIGINT PRIMARY KEY, handle VARCHAR(20) UNIQUE, hits BIGINT"),
        /** The code repeats the id, and has a unique key that comes and goes. */
        BADGES("id BIGINT PRIMARY KEY, code BIGINT");

        private final String columns;

        BankTable(String columns) {
            this.columns = columns;
        }

        String sqlName() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static List<String> creation() {
        List<String> statements = new ArrayList<>();
        for (BankTable table : BankTable.values()) {
            statements.add("CREATE TABLE %s (%s)".formatted(table.sqlName(), table.columns));
        }
        statements.add("INSERT INTO accounts VALUES " + values(ACCOUNTS, "(%d, 0, 0, 0)"));
        statements.add("INSERT INTO members VALUES " + values(MEMBERS, "(%1$d, %1$d, '%1$d', %1$d, 0)"));
        return statements;
    }

    String yaml() {
        StringBuilder yaml = new StringBuilder("tables:\n");
        for (BankTable table : BankTable.values()) {
            String key = table.columns.substring(0, table.columns.indexOf(' '));
            yaml.append("  %s: {key: %s, rule: {type: mod, count: %d}}\n".formatted(table.sqlName(), key, shards));
        }
        return yaml.toString();
    }

    int shardOf(long key) {
        return (int) (key % shards);
    }

    int nodeOf(long key) {
        return shardOf(key) % NODES;
    }

    private static String values(int count, String row) {
        return IntStream.range(0, count).mapToObj(row::formatted).collect(Collectors.joining(", "));
    }
}
