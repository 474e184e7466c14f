package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * The queries of several stages on one node as a single statement, which sees one state there without a snapshot. Each
 * stage has columns of its own in a union, and the first column says which query a row answers.
 */
final class JointQuery {
    private record Member(Fanout.PhysicalQuery query, FetchedRows rows, int firstColumn) {}

    private final List<Member> members = new ArrayList<>();
    private Sql sql = new Sql();
    private int width;

    /** Adds all of one stage's queries on the node. */
    void add(List<Fanout.PhysicalQuery> queries, FetchedRows rows) {
        int fields = rows.types.size();
        Sql union = new Sql();
        // Nested, since PostgreSQL takes a column for text if it is NULL in the first two branches.
        if (width > 0) {
            union.add("SELECT shard_so_far.*" + nulls(width, fields) + " FROM (")
                    .add(sql)
                    .add(") AS shard_so_far");
        }
        for (Fanout.PhysicalQuery query : queries) {
            union.separate(members.size(), " UNION ALL ")
                    .add("SELECT " + members.size() + " AS shard_member" + nulls(0, width) + ", shard_own.* FROM (")
                    .add(query.sql())
                    .add(") AS shard_own");
            members.add(new Member(query, rows, 2 + width));
        }
        sql = union;
        width += fields;
    }

    private static String nulls(int from, int count) {
        StringBuilder list = new StringBuilder();
        for (int i = from; i < from + count; i++) {
            list.append(", NULL AS shard_column_").append(i);
        }
        return list.toString();
    }

    Fanout.PhysicalQuery query() {
        return new Fanout.PhysicalQuery(members.get(0).query.first(), sql);
    }

    /** Gives each stage its rows. */
    void read(StatementRun run, ResultSet result) throws SQLException {
        while (result.next()) {
            Member member = members.get(result.getInt(1));
            member.rows.readRow(run, result, member.firstColumn, member.query.first().shard);
        }
    }
}
