package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.dialect.write.EntryDialect;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.NodeAccess;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Waits for the transactions that have written to a physical table, and holds up none that come later. */
public record OpenWriters(Layout layout, NodeAccess access) {
    /**
     * Only where the database {@linkplain EntryDialect#listsWriters lists them}.
     *
     * @param pause waits between two looks, or throws to give up
     */
    public void outlast(Shard table, SqlAction pause) throws SQLException {
        SqlSupplier<Set<String>> look =
                () -> access.on(table.node(), connection -> dialect().otherWriters(connection, table.qualifiedName()));
        // The second round is for those that have prepared meanwhile.
        for (int round = 0; round < 2; round++) {
            for (Set<String> left = new HashSet<>(look.get()); !left.isEmpty(); left.retainAll(look.get())) {
                pause.run();
            }
        }
    }

    /** For a part of the key's index table, wherever the database {@linkplain EntryDialect#showsOpenWrites shows them}. */
    void await(Shard part, UniqueKey key) throws SQLException {
        if (dialect().listsWriters()) {
            outlast(part, ChangeWait.begin(layout, List.of(part.name()), false)::pause);
            return;
        }
        access.on(part.node(), connection -> {
            int usual = connection.getTransactionIsolation();
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
            try {
                lockEachInTurn(connection, part, key);
            } finally {
                connection.setTransactionIsolation(usual);
            }
            return true;
        });
    }

    /** The scan needs an end, or it would follow a stream of new ids for ever. */
    private void lockEachInTurn(Connection connection, Shard part, UniqueKey key) throws SQLException {
        StagingDialect values = StagingDialect.of(layout.dialect());
        Column first = key.columns().get(0);
        String column = layout.syntax().quote(first.name());
        Optional<Object> highest = Queries.row(
                connection,
                "SELECT " + values.fetch("MAX(" + column + ")", first.type()) + " FROM " + part.qualifiedName(),
                row -> Optional.ofNullable(values.read(row, 1, first.type())));
        String hint = new QueryDialect(layout.dialect())
                .throughEntryKey(key.primary(), layout.syntax().quote(key.name()));
        try (PreparedStatement scan = connection.prepareStatement(
                dialect().lockEachInTurn(part.qualifiedName() + hint, column, values.placeholder(first.type())))) {
            values.bind(scan, 1, first.type(), highest.orElse(null));
            scan.execute();
        }
    }

    private EntryDialect dialect() {
        return new EntryDialect(layout.dialect());
    }
}
